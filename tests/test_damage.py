"""Corrupt files, and decoders that crash or hang."""

import os
import shutil

import cv2
import numpy as np
import pytest

import videoproc
from media import command, numbered, rows
from rendering.encoding import images_of, write_video

FORMS = [
    ("mp4", "libx264", {"movflags": "faststart"}),
    ("mkv", "libx264", None),
    ("ts", "libx264", None),
    ("mpg", "mpeg2video", None),
    ("avi", "mpeg4", None),
]
FAULTY_DECODER = """
import ctypes, av
def faulty(path, *arguments, real=av.open, **options):
    if path.name == "crash.mp4":
        ctypes.string_at(0)
    if path.name == "hang.mp4":
        ctypes.PyDLL(None).sleep(600)  # as C code would, holding the interpreter's lock
    if path.name == "stalled.mp4":
        raise TimeoutError(110, "Connection timed out")
    return real(path, *arguments, **options)
av.open = faulty
"""


def corrupted(content, kind, rng):
    data, start = bytearray(content), rng.integers(len(content))
    span = slice(start, start + int(rng.integers(1, len(content) // 5)))
    if kind == "flipped":
        for place in rng.integers(len(data), size=rng.integers(1, 60)):
            data[place] ^= 1 << rng.integers(8)
    elif kind == "cut":
        del data[start:]
    else:
        size = len(data[span])
        data[span] = {"zeroed": bytes(size), "noise": rng.bytes(size), "dropped": b""}[kind]
    return data


def test_two_hundred_corruptions_each_end_in_a_row_that_tells_the_truth(rally, tmp_path):
    rng, kinds = np.random.default_rng(0), ["flipped", "cut", "zeroed", "noise", "dropped"]
    play = [cv2.resize(image, (480, 270)) for image in images_of(rally, 1.5, 5.5, rate=15)]
    (videos := tmp_path / "videos").mkdir()
    for suffix, codec, muxing in FORMS:
        sources = [
            write_video(
                tmp_path / f"{rate}.{suffix}", images, codec, rate, {"g": "20"}, muxing=muxing
            ).read_bytes()
            for images, rate in ((numbered(100), 25), (play, 15 if codec != "mpeg2video" else 25))
        ]
        for n in range(40):
            kind, is_play = kinds[n % 5], n >= 35
            (videos / f"{kind}_{n}.{suffix}").write_bytes(corrupted(sources[is_play], kind, rng))
    shutil.copy(rally, videos / "whole.mp4")

    done = command("analyze", videos, "-o", tmp_path / "out")
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    found = {video.video: video for video in videoproc.load(tmp_path / "out").videos}
    assert found.keys() == {path.name for path in videos.iterdir()}
    assert (found["whole.mp4"].status, found["whole.mp4"].rallies) == ("done", 1)
    for name, video in found.items():
        assert "Error" not in (video.message or ""), video
        if video.status == "partial":
            assert " s to " in video.message
        # A transport or program stream states no length, so one that ends early is whole.
        elif video.status == "done" and not name.endswith(("ts", "mpg")):
            assert video.duration_s > 3.6, video


@pytest.mark.skipif(os.name != "posix", reason="the faults are made with the C library")
def test_a_decoder_that_crashes_or_hangs_costs_only_its_video(rally, tmp_path):
    for name in ("crash", "hang", "stalled", "sound"):
        shutil.copy(rally, tmp_path / f"{name}.mp4")
    os.mkfifo(tmp_path / "pipe.mp4")
    (tmp_path / "faulty.py").write_text(FAULTY_DECODER)
    settings = {
        "DASK_DISTRIBUTED__WORKER__PRELOAD": repr([str(tmp_path / "faulty.py")]),
        "DASK_VIDEOPROC__HANG_S": "4",
    }
    done = command(
        "analyze", ".", "-o", "out", "--clips", "none", cwd=tmp_path, env=os.environ | settings
    )
    assert "Traceback" not in done.stderr
    found = {
        row["video"]: (row["status"], row["rallies"] or row["message"])
        for row in rows(tmp_path / "out/videos.csv")
    }
    lost = ("failed", "the decoder crashed, hung or ran out of memory, on every try")
    refused = ("failed", "not an ordinary file")
    assert found == {
        "crash.mp4": lost,
        "hang.mp4": lost,
        "pipe.mp4": refused,
        "stalled.mp4": ("failed", "Connection timed out"),
        "sound.mp4": ("done", "1"),
    }
