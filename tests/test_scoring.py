import numpy as np
import pytest

from videoproc import Rally, Stroke
from videoproc.results.labels import Label
from videoproc.training.evaluation import score_video
from videoproc.training.scoring import Counts, Share, match_hits, match_rallies


def rally(number, start_s, end_s):
    return Rally(
        video="v",
        rally=number,
        start_s=start_s,
        end_s=end_s,
        strokes=0,
        sequence="",
        format="singles",
    )


def stroke(time_s, side, kind, number=1, observed=True):
    return Stroke(
        video="v", rally=number, stroke=1, time_s=time_s, side=side, type=kind, observed=observed
    )


def label(time_s, side, kinds, number="1"):
    return Label(number, time_s, side, frozenset(kinds.split("|")), None)


LABELS = [label(2, "near", "short_serve"), label(3, "far", "lift|push"), label(4, "near", "smash")]
RIGHT = [stroke(2, "near", "short_serve"), stroke(3.1, "far", "push"), stroke(3.9, "near", "smash")]


@pytest.mark.parametrize("seed", range(30))
def test_hits_are_matched_one_to_one_and_as_many_as_can_be(seed):
    rng = np.random.default_rng(seed)
    found, labelled = (np.sort(rng.integers(0, 120, rng.integers(0, 15))) for _ in range(2))
    pairs = match_hits(np.round(found / 30, 3), np.round(labelled / 30, 3))
    assert len({a for a, _ in pairs}) == len({b for _, b in pairs}) == len(pairs)
    assert all(abs(found[a] - labelled[b]) <= 5 for a, b in pairs)
    # On a line, taking the earliest partner each time gives the largest matching.
    free, most = list(labelled), 0
    for frame in found:
        if partners := [other for other in free if abs(other - frame) <= 5]:
            free.remove(partners[0])
            most += 1
    assert len(pairs) == most


@pytest.mark.parametrize(
    ("span", "matched"),
    [((10, 20), 1), ((7, 25), 1), ((6.9, 22), 0), ((10.1, 22), 0), ((9, 19.9), 0), ((9, 25.1), 0)],
)
def test_a_rally_must_hold_its_hits_closely(span, matched):
    assert len(match_rallies([span, span], [(10, 20)])) == matched


def test_a_right_answer_scores_full_marks():
    scores = score_video([rally(1, 1, 6)], [stroke(1, "far", None, observed=False), *RIGHT], LABELS)
    assert scores.hit_f1 == scores.stroke_f1 == Counts(3, 3, 3)
    assert (scores.type, scores.exact_type, scores.whole_rallies) == (
        Share(3, 3),
        Share(2, 2),
        Share(1, 1),
    )
    assert scores.rally_f1.f1 == 1


@pytest.mark.parametrize(
    ("last", "hits", "strokes", "whole"),
    [
        ([stroke(4, "near", "drop")], Counts(3, 3, 3), Counts(2, 3, 3), 1),
        ([stroke(4, "far", "smash")], Counts(3, 3, 3), Counts(2, 3, 3), 0),
        ([stroke(4.2, "near", "smash")], Counts(2, 3, 3), Counts(2, 3, 3), 0),
        ([stroke(4, "near", "smash", number=2)], Counts(3, 3, 3), Counts(3, 3, 3), 0),
        ([RIGHT[2], stroke(5, "far", "block")], Counts(3, 4, 3), Counts(3, 4, 3), 0),
        ([], Counts(2, 2, 3), Counts(2, 2, 3), 0),
    ],
)
def test_each_mistake_costs_what_it_should(last, hits, strokes, whole):
    scores = score_video([rally(1, 1, 6)], RIGHT[:2] + last, LABELS)
    assert (scores.hit_f1, scores.stroke_f1, scores.whole_rallies) == (
        hits,
        strokes,
        Share(whole, 1),
    )
