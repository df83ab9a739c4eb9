"""Strokes in the layout of the ShuttleSet data sets: a table for each game."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from videoproc.records.court import HALF_LENGTH_M, HALF_SINGLES_WIDTH_M, NET_HEIGHT_M, Court
from videoproc.records.play import Story
from videoproc.records.results import STROKE_TYPES, Rally, Stroke
from videoproc.results.tables import as_csv
from videoproc.results.words import clock

_COLUMNS = (  # noqa: SIM905
    "rally ball_round time frame_num roundscore_A roundscore_B player server type aroundhead "
    "backhand hit_height hit_area hit_x hit_y landing_height landing_area landing_x landing_y "
    "lose_reason win_reason getpoint_player flaw player_location_area player_location_x "
    "player_location_y opponent_location_area opponent_location_x opponent_location_y db"
).split()
_NAMES = ("發短球", "發長球", "放小球", "擋小球", "挑球", "長球", "平球", "切球", "殺球", "推球")
_TYPES: dict[str | None, str] = dict(zip(STROKE_TYPES, _NAMES, strict=True))
_REASONS: dict[str | None, tuple[str, str]] = {
    "winner": ("對手落地致勝", "落地致勝"),
    "out": ("出界", "對手出界"),
    "net": ("掛網", "對手掛網"),
}
# The far half from the net back and from the left; the outer ones are out. The near is turned.
_AREAS = ((16, 1, 7, 2, 10), (15, 5, 8, 6, 11), (14, 3, 9, 4, 12), (14, 13, 13, 13, 12))


def _place(
    name: str, x_m: float | None, y_m: float | None, court: Court | None
) -> dict[str, object]:
    if x_m is None or y_m is None or court is None:
        return {}
    row = min(int(3 * abs(y_m) / HALF_LENGTH_M), 3)
    column = np.digitize(x_m * np.sign(y_m) / HALF_SINGLES_WIDTH_M, (-1, -1 / 3, 1 / 3, 1))
    x, y = court.to_px((x_m, y_m)).round().tolist()
    return {f"{name}_area": _AREAS[row][column], f"{name}_x": x, f"{name}_y": y}


def _rows(story: Story, rally: Rally, strokes: list[Stroke]) -> Iterator[dict[str, object]]:
    video = story.rows.videos[0]
    letters = {"A": "A", "B": "B", video.player_a: "A", video.player_b: "B"}
    winner, (_, court) = (
        letters.get(rally.winner),
        story.findings.court_near(rally.start_s + 2) or (0, None),
    )
    scores = {"A": rally.score_a_before, "B": rally.score_b_before}
    after = {
        f"roundscore_{who}": n + (who == winner)
        for who, n in scores.items()
        if winner and n is not None
    }
    for stroke in strokes:
        last, height_m = stroke is strokes[-1], stroke.contact_height_m
        row: dict[str, object] = {
            "ball_round": stroke.stroke,
            "time": None
            if stroke.time_s is None
            else "{:02}:{:02}:{:02}".format(*clock(stroke.time_s)),
            "frame_num": stroke.frame,
            "player": letters.get(stroke.player),
            "server": 1 if stroke.stroke == 1 else 2 + last,
            "type": _TYPES.get(stroke.type, "未知球種"),
            "backhand": stroke.backhand or None,
            "hit_height": None if height_m is None else 1 + (height_m < NET_HEIGHT_M),
            "flaw": None if stroke.observed else 1,
            **after,
            **_place("hit", stroke.contact_x_m, stroke.contact_y_m, court),
            **_place("landing", stroke.landing_x_m, stroke.landing_y_m, court),
            **_place("player_location", stroke.hitter_x_m, stroke.hitter_y_m, court),
            **_place("opponent_location", stroke.opponent_x_m, stroke.opponent_y_m, court),
        }
        if last:
            row["lose_reason"], row["win_reason"] = _REASONS.get(rally.end_reason, (None, None))
            row["getpoint_player"] = winner
        yield row


def shuttleset(story: Story) -> Iterator[tuple[str, bytes]]:
    games = defaultdict(list)
    for rally, strokes in story.rows.by_rally():
        games[rally.game].append([*_rows(story, rally, strokes)])
    for game, rallies in games.items():
        rows = ({"rally": number} | row for number, own in enumerate(rallies, 1) for row in own)
        table = as_csv(_COLUMNS, (map(row.get, _COLUMNS) for row in rows), bom=False)
        yield f"shuttleset/set{game or '_unknown'}.csv", table
