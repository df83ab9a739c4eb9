"""One real rally in the many forms that recorders and downloaders give it."""

import shutil
import subprocess
import sys

import cv2
import numpy as np
import pytest

import videoproc
from media import clicks, onsets_s, rows
from rendering.encoding import images_of, write_video

CLIP = "cup1_00008.mp4"
CLICK_S = 3.0
BEST = {"preset": "ultrafast", "crf": "14"}


@pytest.fixture(scope="module")
def forms(data, tmp_path_factory):
    """The folder, each file's expectation, and one run over all of them and their source."""
    if not shutil.which("ffmpeg"):
        pytest.skip("making the forms needs the ffmpeg command")
    folder, images = tmp_path_factory.mktemp("forms"), list(images_of(data / "rallies" / CLIP))
    sound = clicks(len(images) / 30, [CLICK_S])
    source = write_video(folder / "source.mp4", images, options=BEST, sound=sound)
    subprocess.run(
        [sys.executable, data.parent / "tools/video-variants", source, folder], check=True
    )
    write_video(folder / "b-frames.avi", images, options=BEST | {"bf": "3", "g": "50"})
    halves = [
        write_video(folder / "joined.ts", own, options=BEST).read_bytes()
        for own in (images[:70], images[70:])
    ]
    (folder / "joined.ts").write_bytes(b"".join(halves))
    expected = rows(folder / "variants.csv")
    expected += [
        {"file": name, "expectation": "same", "start_offset_s": 0}
        for name in ("b-frames.avi", "joined.ts")
    ]
    return folder, expected, videoproc.analyze(folder, folder / "out")


def ordinary(forms):
    found = [
        (row["file"], float(row["start_offset_s"]))
        for row in forms[1]
        if row["expectation"] == "same"
    ]
    assert len(found) == 34
    return found


def test_ordinary_forms_give_the_same_hits(forms):
    def hits(name, offset_s, after_s):
        own = [s for s in forms[2].strokes if s.video == name and s.observed]
        return [
            (s.rally, s.side, s.time_s + offset_s) for s in own if s.time_s + offset_s > after_s
        ]

    for name, offset_s in ordinary(forms):
        source = hits("source.mp4", 0, offset_s)
        assert hits(name, offset_s, offset_s) == [
            (*h[:2], pytest.approx(h[2], abs=0.1)) for h in source
        ], name


def test_their_clips_are_upright_in_shape_and_in_step(forms):
    folder, _, analysis = forms
    truth = cv2.resize(next(images_of(folder / "source.mp4", CLICK_S - 0.01)), (160, 90))
    for name, offset_s in ordinary(forms):
        (rally,) = [rally for rally in analysis.rallies if rally.video == name]
        clip, click_s = folder / "out" / rally.clip, CLICK_S - offset_s - rally.clip_start_s
        image = next(images_of(clip, click_s - 0.02))
        image = image[90:630] if "letterboxed" in name else image
        assert image.shape[1] / image.shape[0] == pytest.approx(16 / 9, abs=0.01), name
        assert np.abs(cv2.resize(image, (160, 90)) - truth.astype(int)).mean() < 9, name
        silent = name in ("ordinary/no-audio.mp4", "b-frames.avi", "joined.ts")
        assert onsets_s(clip, 0.15) == pytest.approx([] if silent else [click_s], abs=0.045), name


def test_each_form_gets_the_status_that_it_should(forms):
    videos = {video.video: video for video in forms[2].videos}
    statuses = {"same": "done", "partial": "partial", "refuse": "failed", "ignore": None}
    for row in forms[1]:
        video = videos.get(row["file"])
        assert (video and video.status) == statuses[row["expectation"]], video
