"""Which rallies are most worth watching, and why."""

from dataclasses import dataclass, replace
from statistics import median

from videoproc.records.results import Analysis, Rally, Stroke

HIGHLIGHT_SHARE = 0.15
MAX_HIGHLIGHTS = 10
# What a clip shows beyond a rally's bounds: the players getting ready, and the reaction.
LEAD_IN_S, REACTION_S = 0.5, 1.5
_BRISK_STROKES_PER_S = 1.15
_PRESSURE = {"match point": 8, "game point": 5, "late and close": 3}
_LOUD_DB = 3


@dataclass(frozen=True, slots=True)
class Picks:
    """Which highlights a user wants."""

    top: int | None = None
    length_s: float | None = None
    player: str | None = None
    stroke: str | None = None
    with_replay: bool = False

    def names(self, player: str | None) -> bool:
        return self.player is None or self.player.casefold() == (player or "").casefold()

    def wants(self, stroke: Stroke) -> bool:
        return self.names(stroke.player) and self.stroke in (None, stroke.type)


def _merit(rally: Rally, strokes: list[Stroke], usual_db: float) -> tuple[float, str]:
    """Return a rally's worth, in strokes, and the reason in words."""
    times_s = [stroke.time_s for stroke in strokes if stroke.time_s is not None]
    pace = (len(times_s) - 1) / max(times_s[-1] - times_s[0], 1) if len(times_s) > 3 else 0
    smashes = sum(stroke.type == "smash" for stroke in strokes)
    run_m = (rally.near_run_m or 0) + (rally.far_run_m or 0)
    louder_db = 0 if rally.crowd_db is None else rally.crowd_db - usual_db
    merits = [
        (rally.strokes, f"{rally.strokes} stroke{'s' * (rally.strokes != 1)}"),
        (1.5 * smashes, f"{smashes} smash{'es' * (smashes != 1)}"),
        (run_m / 8 if run_m >= 10 else 0, f"{run_m:.0f} m run"),
        (rally.strokes * max(0, pace - _BRISK_STROKES_PER_S), "fast exchanges"),
        (_PRESSURE.get(rally.pressure or "", 0), rally.pressure or ""),
        (min(louder_db, 10) if louder_db >= _LOUD_DB else 0, "loud crowd"),
        (3 * (rally.replay_start_s is not None), "replayed"),
    ]
    return sum(worth for worth, _ in merits), ", ".join(words for worth, words in merits if worth)


def _length_s(rally: Rally, picks: Picks) -> float:
    replay_s = (rally.replay_end_s or 0) - (rally.replay_start_s or 0)
    return rally.end_s - rally.start_s + LEAD_IN_S + REACTION_S + 0.1 + replay_s * picks.with_replay


def rank_highlights(rows: Analysis, picks: Picks) -> list[Rally]:
    """Return one video's rallies, with a rank and a reason on the best that fit the picks."""
    rallies = rows.rallies
    usual_db = median([r.crowd_db for r in rallies if r.crowd_db is not None] or [0])
    merits = {
        place: _merit(rally, strokes, usual_db)
        for place, (rally, strokes) in enumerate(rows.by_rally())
        if (any(map(picks.wants, strokes)) if picks.stroke else picks.names(rally.winner))
    }
    usual = min(max(round(HIGHLIGHT_SHARE * len(rallies)), 1), MAX_HIGHLIGHTS)
    count, left_s = (
        picks.top or (len(rallies) if picks.length_s else usual),
        picks.length_s or float("inf"),
    )
    ranked, rank = list(rallies), 0
    for place in sorted(merits, key=lambda own: -merits[own][0]):
        if rank < count and (length_s := _length_s(rallies[place], picks)) <= left_s:
            rank, left_s = rank + 1, left_s - length_s
            ranked[place] = replace(
                rallies[place], highlight_rank=rank, highlight_reason=merits[place][1] or None
            )
    return ranked
