"""Following the score from clues, through matches played by another statement of the laws."""

from dataclasses import replace

import numpy as np
import pytest

import score_boards
import score_matches
from score_rendered_match import played_points
from videoproc.play.clues import Clues
from videoproc.play.identity import as_at_first, split_matches
from videoproc.play.rules import pressure
from videoproc.play.score import follow_score
from videoproc.records.play import Board, SeenRally
from videoproc.records.results import Rally


def clues_of(point, board):
    return Clues(
        near_won=0.9 if point.winner == point.near else 0.1,
        near_served=0.98 if point.server == point.near else 0.02,
        from_right_court=point.score[point.server] % 2 == 0,
        a_near_logit=-3 if point.near else 3,
        board=Board(point.score[::-1]) if board else None,
    )


def facts(standing):
    return standing.game, standing.score, standing.a_near, standing.near_won


def truth(point):
    return point.game, point.score, point.near == 0, point.winner == point.near


@pytest.mark.parametrize("points", [15, 21])
@pytest.mark.parametrize("board", [True, False])
def test_a_whole_match_is_followed_and_its_system_found(points, board):
    played = list(played_points(points, np.random.default_rng(0)))
    standings = follow_score([clues_of(point, board) for point in played])
    assert [*map(facts, standings)] == [*map(truth, played)]
    assert standings[-1].pressure == "match point"


@pytest.mark.parametrize("seed", range(8))
def test_a_missed_rally_flips_nothing_after_it(seed):
    rng, board = np.random.default_rng(seed), seed % 2
    played = list(played_points(15, rng))
    del played[missed := rng.integers(1, len(played) - 1)]
    standings = follow_score([clues_of(point, board) for point in played])
    for standing, point in zip(standings, played, strict=True):
        assert all(a in (None, b) for a, b in zip(facts(standing), truth(point), strict=True))
    assert standings[missed].after_gap or not board


def test_players_in_the_same_kit_are_followed_by_the_rules():
    played = list(played_points(21, np.random.default_rng(1)))
    standings = follow_score([replace(clues_of(point, True), a_near_logit=0) for point in played])
    assert [own.a_near for own in standings] == [point.near == 0 for point in played]


def test_an_edit_of_highlights_gets_the_scores_on_its_board():
    played = list(played_points(21, np.random.default_rng(2)))[3::7]
    standings = follow_score([clues_of(point, True) for point in played])
    assert [own.score for own in standings] == [point.score for point in played]


def test_a_few_rallies_have_no_score_until_one_is_given():
    played = list(played_points(21, np.random.default_rng(3)))[6:11]
    clues = [clues_of(point, False) for point in played]
    assert {own.score for own in follow_score(clues)} == {None}
    clues[1] = replace(clues[1], score=played[1].score)
    assert [own.score for own in follow_score(clues)] == [point.score for point in played]


def test_a_number_that_never_changes_is_no_score():
    played = list(played_points(21, np.random.default_rng(4)))[6:14]
    clues = [replace(clues_of(point, False), board=Board((1, 0))) for point in played]
    assert {own.score for own in follow_score(clues)} == {None}


@pytest.mark.parametrize(
    ("points", "score", "games", "words"),
    [
        (21, (20, 19), (0, 1), "game point"),
        (21, (20, 19), (1, 0), "match point"),
        (21, (20, 20), (1, 1), "late and close"),
        (21, (29, 29), (0, 0), "game point"),
        (15, (3, 14), None, "game point"),
        (21, (3, 14), None, None),
    ],
)
def test_pressure(points, score, games, words):
    assert pressure(points, score, games) == words


def test_kit_is_followed_through_a_new_shirt_and_into_a_new_match():
    red, blue, white, green = np.array(
        [(80, 100, 210), (60, 200, 110), (230, 128, 128), (140, 60, 50)]
    )
    worn = [
        (red, blue),
        (red, blue),
        (blue, red),
        (blue, white),
        (blue, white),
        (white, blue),
        (green, red),
    ]
    rallies = [
        SeenRally(
            Rally(video="", rally=0, start_s=t, end_s=t + 9, strokes=0, format="singles"),
            (),
            kit=np.stack([shirts, np.full((2, 3), 128)], axis=1),
        )
        for t, shirts in zip([0, 30, 200, 400, 430, 500, 1500], worn, strict=True)
    ]
    first, second = split_matches(rallies)
    assert (len(first), len(second)) == (6, 1)
    assert np.sign(as_at_first(first)).tolist() == [1, 1, -1, -1, -1, 1]


def test_real_matches_with_wrong_and_missing_clues(data):
    given, right = score_matches.score(data, board=True, every=12)
    assert given.value >= 0.9
    assert right.value >= 0.97


def test_real_scoreboards_are_read_or_left_blank(data):
    counts = sum(score_boards.outcomes(data).values(), start=score_boards.Counter())
    assert counts["right"] >= 0.95 * (counts["right"] + counts["blank"])
    assert counts["wrong"] == 0
