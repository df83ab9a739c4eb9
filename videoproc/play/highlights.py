"""Which rallies are most worth watching, and why."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise
from math import dist

from videoproc.records.results import Rally, Stroke

HIGHLIGHT_SHARE = 0.15
MAX_HIGHLIGHTS = 10
_BRISK_STROKES_PER_S = 1.15


def _distance_m(strokes: list[Stroke]) -> float:
    """Return how far both players ran, taking straight lines from one contact to the next."""
    places = defaultdict(list)
    for stroke in strokes:
        places[stroke.side == "near"].append((stroke.hitter_x_m, stroke.hitter_y_m))
        places[stroke.side != "near"].append((stroke.opponent_x_m, stroke.opponent_y_m))
    known = [[(x, y) for x, y in own if x is not None and y is not None] for own in places.values()]
    return sum(dist(*leg) for own in known for leg in pairwise(own))


def _merit(rally: Rally, strokes: list[Stroke]) -> tuple[float, str]:
    """Return a rally's worth, in strokes, and the reason in words."""
    times_s = [stroke.time_s for stroke in strokes if stroke.time_s is not None]
    pace = (len(times_s) - 1) / (times_s[-1] - times_s[0]) if len(times_s) > 3 else 0
    smashes = sum(stroke.type == "smash" for stroke in strokes)
    run_m = _distance_m(strokes) if rally.format == "singles" else 0
    merits = [
        (rally.strokes, f"{rally.strokes} stroke{'s' * (rally.strokes != 1)}"),
        (1.5 * smashes, f"{smashes} smash{'es' * (smashes != 1)}"),
        (run_m / 8 if run_m >= 10 else 0, f"{run_m:.0f} m run"),
        (rally.strokes * max(0, pace - _BRISK_STROKES_PER_S), "fast exchanges"),
        (3 * (rally.replay_start_s is not None), "replayed"),
    ]
    return sum(worth for worth, _ in merits), ", ".join(words for worth, words in merits if worth)


def rank_highlights(rallies: list[Rally], strokes: list[Stroke]) -> list[Rally]:
    """Return one video's rallies, with a rank and a reason on the best 15%: one to ten of them."""
    by_rally = defaultdict(list)
    for stroke in strokes:
        by_rally[stroke.rally].append(stroke)
    merits = [_merit(rally, by_rally[rally.rally]) for rally in rallies]
    count = min(max(round(HIGHLIGHT_SHARE * len(rallies)), 1), MAX_HIGHLIGHTS)
    ranked = list(rallies)
    for rank, place in enumerate(
        sorted(range(len(rallies)), key=lambda p: -merits[p][0])[:count], 1
    ):
        ranked[place] = replace(
            rallies[place], highlight_rank=rank, highlight_reason=merits[place][1]
        )
    return ranked
