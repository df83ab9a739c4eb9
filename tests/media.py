"""Making and reading the small videos that tests need."""

import csv
import subprocess
import sys
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

ROOT = Path(__file__).resolve().parent.parent
DATA = ROOT.parent / "shared/data"
SAMPLES = ROOT / "sample_videos"
SAMPLE = SAMPLES / "rendered_broadcast.mp4"

_BITS = 10


def rows(path):
    with path.open(encoding="utf-8-sig", newline="") as table:
        return list(csv.DictReader(table))


def command(*arguments, cwd=None):
    words = [sys.executable, "-m", "videoproc", *map(str, arguments)]
    return subprocess.run(words, capture_output=True, text=True, cwd=cwd, timeout=300)


def write_video(path, images, codec="libx264", rate=30, options=None, sound=None, muxing=None):
    """Encode BGR images, and mono sound at 44.1 kHz if given."""
    with av.open(str(path), "w", container_options=muxing) as out:
        video = out.add_stream(codec, rate, options=options)
        audio = None if sound is None else out.add_stream("aac", 44_100, layout="mono")
        video.pix_fmt = "yuvj420p" if codec == "mjpeg" else "yuv420p"
        for number, image in enumerate(images):
            if number == 0:
                video.height, video.width = image.shape[:2]
            frame = av.VideoFrame.from_ndarray(np.ascontiguousarray(image), format="bgr24")
            frame.pts, frame.time_base = number, 1 / Fraction(rate)
            out.mux(video.encode(frame))
        out.mux(video.encode(None))
        if audio:
            track = av.AudioFrame.from_ndarray(sound[None].astype(np.float32), "fltp", "mono")
            track.rate, track.pts = 44_100, 0
            out.mux([*audio.encode(track), *audio.encode(None)])
    return path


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


def images_of(path, start_s=0.0, end_s=np.inf):
    with av.open(str(path)) as container:
        for frame in container.decode(video=0):
            if frame.time >= end_s:
                return
            if frame.time >= start_s:
                yield frame.to_ndarray(format="bgr24")


def sound_of(path):
    """Return the time and the level of each sample of a file's first channel."""
    with av.open(str(path)) as container:
        parts = [
            (f.time + np.arange(f.samples) / f.rate, f.to_ndarray()[0])
            for f in container.decode(audio=0)
        ]
    return map(np.concatenate, zip(*parts, strict=True))
