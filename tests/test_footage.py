"""Cuts, doubles and spectators' cameras, against model-labelled hits.

The labels are videoproc's own output, so this guards against change and measures no accuracy.
"""

import pytest

import videoproc
from media import ROOT, rows

LABELS = ROOT / "tests/model_labelled"
TENNIS = "not_badminton_tennis.mp4"


@pytest.fixture(scope="module")
def run(data, tmp_path_factory):
    out = tmp_path_factory.mktemp("footage")
    names = sorted({TENNIS, *(row["video"] for row in rows(LABELS / "strokes.csv"))})
    return out, videoproc.analyze([data / "footage" / name for name in names], out, clips="none")


def test_the_hits_and_rallies_stay_as_they_were(run):
    scores = videoproc.evaluate(run[0], LABELS)["all"]
    assert scores.hit_f1.f1 >= 0.95
    assert scores.side.value >= 0.98
    assert scores.rally_f1.f1 == 1


def test_only_doubles_is_called_doubles(run):
    assert [rally.video for rally in run[1].rallies if rally.format == "doubles"] == ["doubles.mp4"]


def test_tennis_gives_no_rallies_and_says_why(run):
    (tennis,) = [video for video in run[1].videos if video.video == TENNIS]
    assert (tennis.status, tennis.rallies) == ("done", 0)
    assert "badminton court" in tennis.message
