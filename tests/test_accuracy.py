"""Floors under the accuracy on real footage that no model was trained or tuned on."""

from statistics import median

import videoproc
from media import rows
from score_endings import winners
from videoproc.models.store import Models
from videoproc.training.still_scores import corner_errors_px, court_view_share


def test_the_test_clips_from_pixels(data, tmp_path):
    clips = [
        c
        for c in rows(data / "rallies/clips.csv")
        if c["split"] == "test" and c["has_strokes"] == "1"
    ]
    found = videoproc.analyze(
        [data / "rallies" / c["video"] for c in clips], tmp_path, clips="none"
    )
    given, right = winners(clips, found)
    assert given.value >= 0.8
    assert right.value >= 0.85
    scores = videoproc.evaluate(tmp_path, data / "rallies")["test"]
    assert scores.hit_f1.labelled == 154
    assert scores.hit_f1.f1 >= 0.96
    assert scores.side.value >= 0.99
    assert scores.stroke_f1.f1 >= 0.8
    assert scores.rally_f1.f1 >= 0.9


def test_courts_are_found(data):
    errors_px = corner_errors_px(data / "stills")
    assert sum(error < 15 for error in errors_px) >= 41
    assert median(errors_px) < 5


def test_the_court_view_is_told_from_the_rest(data):
    assert court_view_share(data / "stills", Models()).value >= 0.97
