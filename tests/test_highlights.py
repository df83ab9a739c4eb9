from dataclasses import replace

import pytest

from videoproc import Analysis, Rally, Stroke
from videoproc.play.highlights import Picks, rank_highlights


def match(count=20):
    """Return rallies of ten seconds and four strokes, won by Ann and Bo in turn."""
    rallies = [
        Rally(
            video="",
            rally=n,
            start_s=30 * n,
            end_s=30 * n + 10,
            strokes=4,
            format="singles",
            crowd_db=-30,
            winner=("Ann", "Bo")[n % 2],
        )
        for n in range(count)
    ]
    strokes = [
        Stroke(
            video="",
            rally=n,
            stroke=k,
            time_s=30 * n + 2 * k,
            side="near",
            player=("Ann", "Bo")[k % 2],
            type="clear",
            observed=True,
        )
        for n in range(count)
        for k in range(4)
    ]
    return rallies, strokes


def ranked(rallies, strokes, **picks):
    found = rank_highlights(Analysis((), tuple(rallies), tuple(strokes)), Picks(**picks))
    return sorted((r for r in found if r.highlight_rank), key=lambda r: r.highlight_rank)


@pytest.mark.parametrize(
    ("facts", "words"),
    [
        ({"strokes": 30}, "30 strokes"),
        ({"near_run_m": 25}, "25 m run"),
        ({"pressure": "match point"}, "match point"),
        ({"crowd_db": -22}, "loud crowd"),
        ({"replay_start_s": 5, "replay_end_s": 9}, "replayed"),
    ],
)
def test_each_merit_lifts_a_rally_and_is_named(facts, words):
    rallies, strokes = match()
    rallies[7] = replace(rallies[7], **facts)
    best = ranked(rallies, strokes)[0]
    assert best.rally == 7
    assert words in best.highlight_reason


@pytest.mark.parametrize(
    ("count", "picks", "chosen"),
    [
        (2, {}, 1),
        (20, {}, 3),
        (100, {}, 10),
        (20, {"top": 12}, 12),
        (20, {"length_s": 65}, 5),
        (20, {"length_s": 65, "top": 2}, 2),
    ],
)
def test_how_many_are_chosen(count, picks, chosen):
    assert len(ranked(*match(count), **picks)) == chosen


def test_a_player_and_a_stroke_narrow_the_choice():
    rallies, strokes = match()
    assert {r.winner for r in ranked(rallies, strokes, player="bo")} == {"Bo"}
    strokes[8], strokes[21] = (replace(strokes[n], type="smash") for n in (8, 21))
    assert [r.rally for r in ranked(rallies, strokes, stroke="smash")] == [2, 5]
    assert [r.rally for r in ranked(rallies, strokes, stroke="smash", player="Bo")] == [5]
