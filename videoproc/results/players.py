"""Each named player's totals over the matches of a batch."""

from collections import Counter
from dataclasses import dataclass, field

from videoproc.records.play import Match
from videoproc.records.results import Analysis


@dataclass(slots=True)
class Totals:
    name: str
    videos: dict[str, None] = field(default_factory=dict)
    won: int = 0
    lost: int = 0
    runs_m: list[float] = field(default_factory=list)
    types: Counter[str] = field(default_factory=Counter)
    winners: Counter[str] = field(default_factory=Counter)
    errors: Counter[str] = field(default_factory=Counter)


def sum_players(analysis: Analysis) -> list[Totals]:
    """Return the totals of all but A and B, who are other people in each video."""
    totals: dict[str, Totals] = {}
    unnamed = (None, Match().near, Match().far)
    pairs = {video.video: (video.player_a, video.player_b) for video in analysis.videos}
    for rally, strokes in analysis.by_rally():
        if rally.near_player not in pairs[rally.video]:
            continue
        for name in (name for name in pairs[rally.video] if name and name not in unnamed):
            own = totals.setdefault(name.casefold(), Totals(name))
            own.videos[rally.video] = None
            own.won += rally.winner == name
            own.lost += rally.winner not in (None, name)
            run_m = rally.near_run_m if rally.near_player == name else rally.far_run_m
            own.runs_m += [] if run_m is None else [run_m]
            for stroke in strokes:
                if stroke.player == name and stroke.type:
                    own.types[stroke.type] += 1
                    own.winners[stroke.type] += stroke.outcome == "winner"
                    own.errors[stroke.type] += stroke.outcome in ("out", "net")
    return sorted(totals.values(), key=lambda own: (-len(own.videos), own.name))
