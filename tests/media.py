"""Making and reading the small videos that tests need."""

import csv
import subprocess
import sys
from pathlib import Path

import av
import cv2
import numpy as np

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT.parent / "shared/data"
SAMPLES = ROOT / "sample_videos"
SAMPLE = SAMPLES / "rendered_broadcast.mp4"

NAMES = ("=Ann <b>&amp; -->", 'Bo "</script><i>" 李')

_BITS = 10


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as table:
        return list(csv.DictReader(table))


def words(*arguments):
    return [sys.executable, "-m", "videoproc", *map(str, arguments)]


def command(*arguments, **options):
    return subprocess.run(words(*arguments), capture_output=True, text=True, timeout=240, **options)


def stamps(folder, pattern="*"):
    return {path: path.stat().st_mtime_ns for path in folder.rglob(pattern) if path.is_file()}


def onsets_s(path, level=0.25):
    """Return when each click of a file's sound begins."""
    time_s, samples = sound_of(path)
    loud_s = time_s[np.abs(samples) > level]
    return loud_s[np.diff(loud_s, prepend=-1) > 0.1]


def clicks(length_s, times_s):
    sound = np.zeros(round(44_100 * length_s))
    for time_s in times_s:
        sound[round(44_100 * time_s) :][:400] = 0.8 * np.sin(np.arange(400) / 4)
    return sound


def numbered(count):
    """Yield images that show their own number as light and dark bars."""
    for number in range(count):
        bits = (number >> np.arange(_BITS)) & 1
        yield np.tile((40 + 170 * bits).repeat(16)[None, :, None], (96, 1, 3)).astype(np.uint8)


def number_shown(luma):
    bars = luma[len(luma) // 2, ((np.arange(_BITS) + 0.5) * luma.shape[1] / _BITS).astype(int)]
    return int((bars > 125) @ (1 << np.arange(_BITS)))


def texture(seed, size=(1280, 720)):
    noise = np.random.default_rng(seed).integers(
        0, 256, (size[1] // 12, size[0] // 12, 3), np.uint8
    )
    return cv2.resize(noise, size, interpolation=cv2.INTER_CUBIC)


def filmed(image, frames, pan=0.0, tilt=0.0, zoom=1.0, closeness=1.35):
    """Yield a still through a camera that turns right and up by so many widths, and zooms in."""
    height, width = image.shape[:2]
    centre = np.array([width, height]) / 2
    for share in np.linspace(0, 1, frames):
        scale = closeness * zoom**share
        shift = centre * (1 - scale) + (share - 0.5) * width * np.array([-pan, tilt])
        yield cv2.warpAffine(image, np.c_[scale * np.eye(2), shift], (width, height))


def sound_of(path):
    """Return the time and the level of each sample of a file's first channel."""
    with av.open(str(path)) as container:
        parts = [
            (f.time + np.arange(f.samples) / f.rate, f.to_ndarray()[0])
            for f in container.decode(audio=0)
        ]
    return map(np.concatenate, zip(*parts, strict=True))
