"""Reading the play: from a video's stretches to its rows of rallies and strokes."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from videoproc.models.store import Models
from videoproc.play.exchanges import Exchange, find_rallies
from videoproc.play.highlights import rank_highlights
from videoproc.play.replays import Replay, find_replays
from videoproc.play.strokes import find_contacts
from videoproc.records.results import SERVES, STROKE_TYPES, Rally, Stroke
from videoproc.records.tracks import PLAY_RATE_HZ, SIDES, Stretch
from videoproc.records.video import VideoIndex

# Short enough that one false hit at either end leaves the bounds within 3 s and 5 s of the play.
_LEAD_S, _HIDDEN_SERVE_LEAD_S = 1.3, 2.5
_MIN_TAIL_S, _TAIL_S, _MAX_TAIL_S = 1.0, 2.0, 4.5
_AFTER_LANDING_S = 1.0
_SURE_HAND = 0.75
_DOUBTFUL_HIT, _DOUBTFUL_LAST_HIT = 0.5, 0.8
_RISE_STEPS, _MIN_RISE = 4, 0.4  # more than a bounce


def _metres(value: float) -> float | None:
    return round(float(value), 2) if np.isfinite(value) else None


def _strokes(exchange: Exchange, video: str, rally: int, index: VideoIndex) -> list[Stroke]:
    strokes = []
    if not exchange.served:
        side = SIDES[1 - exchange.contacts[0].side]
        strokes.append(Stroke(video=video, rally=rally, stroke=1, side=side, observed=False))
    is_serve = np.isin(STROKE_TYPES, SERVES)
    for contact in exchange.contacts:
        beliefs = contact.type_beliefs * (is_serve == (not strokes))
        frame = index.frame_nearest(contact.time_s)
        hitter, opponent = contact.ground_m[[contact.side, 1 - contact.side]]
        sure = max(contact.backhand_belief, 1 - contact.backhand_belief) >= _SURE_HAND
        stroke = Stroke(
            video=video,
            rally=rally,
            stroke=len(strokes) + 1,
            time_s=round(float(index.time_s[frame]), 3),
            frame=frame,
            side=SIDES[contact.side],
            type=STROKE_TYPES[beliefs.argmax()],
            confidence=round(contact.belief * float(beliefs.max() / beliefs.sum()), 2),
            observed=True,
            backhand=contact.backhand_belief > 0.5 if sure else None,
            hitter_x_m=_metres(hitter[0]),
            hitter_y_m=_metres(hitter[1]),
            opponent_x_m=_metres(opponent[0]),
            opponent_y_m=_metres(opponent[1]),
        )
        strokes.append(stroke)
    return strokes


def _climbs(height: NDArray) -> NDArray:
    return height[_RISE_STEPS:] - height[:-_RISE_STEPS]


def _rises_again(exchange: Exchange) -> bool:
    """Say whether the shuttle climbs when the last stroke's own flight must be past its top."""
    height = exchange.stretch.tracks.shuttle[exchange.steps.stop :][: 2 * PLAY_RATE_HZ, 1]
    return bool((_climbs(height) > _MIN_RISE).any())


def _doubts(exchange: Exchange) -> str | None:
    contacts, tracks, steps = exchange.contacts, exchange.stretch.tracks, exchange.steps
    doubts = {
        "serve not seen": not exchange.served,
        "another camera hides part of it": not tracks.on_screen[steps][:-30].all(),
        "one side hits twice running": any(a.side == b.side for a, b in pairwise(contacts)),
        "an uncertain hit": min(contact.belief for contact in contacts) < _DOUBTFUL_HIT,
        "the last stroke may be a miss": len(contacts) > 1
        and contacts[-1].belief < _DOUBTFUL_LAST_HIT,
        "the shuttle rises after the last stroke": _rises_again(exchange),
        "shuttle seldom seen": np.isfinite(tracks.shuttle[steps, 0]).mean() < 0.4,
        "a player seldom seen": exchange.stretch.players_seen[steps].mean() < 0.8,
    }
    return "; ".join(doubt for doubt, holds in doubts.items() if holds) or None


def _finish_s(exchange: Exchange) -> float:
    """Return when a rally is over: later if the shuttle flies on, as after a missed hit."""
    tracks, last_s = exchange.stretch.tracks, exchange.contacts[-1].time_s
    after = (tracks.time_s > last_s) & (tracks.time_s < last_s + _MAX_TAIL_S)
    flying = _climbs(tracks.shuttle[after, 1])
    flying_s = tracks.time_s[after][: len(flying)][np.abs(flying) > _MIN_RISE]
    return float(
        np.clip(flying_s.max(initial=0) + _AFTER_LANDING_S, last_s + _TAIL_S, last_s + _MAX_TAIL_S)
    )


def _spans_s(exchanges: list[Exchange], duration_s: float) -> list[list[float]]:
    """Return each rally's start and end, which keep to the court view where they can."""
    spans: list[list[float]] = []
    for place, exchange in enumerate(exchanges):
        first_s, last_s = exchange.contacts[0].time_s, exchange.contacts[-1].time_s
        shown_s = exchange.stretch.tracks.time_s
        start_s = (
            max(first_s - _LEAD_S, min(shown_s[0], first_s - 0.3))
            if exchange.served
            else first_s - _HIDDEN_SERVE_LEAD_S
        )
        if spans and start_s < spans[-1][1]:
            between_s = (exchanges[place - 1].contacts[-1].time_s + first_s) / 2
            start_s = spans[-1][1] = float(np.clip(between_s, start_s, spans[-1][1]))
        end_s = np.clip(shown_s[-1], last_s + _MIN_TAIL_S, _finish_s(exchange))
        spans.append([max(float(start_s), 0.0), min(float(end_s), duration_s)])
    return spans


def _live_rallies(stretches: list[Stretch], models: Models) -> tuple[list[Exchange], list[Replay]]:
    contacts = [find_contacts(stretch.tracks, models) for stretch in stretches]

    def rallies_outside(replays: list[Replay]) -> list[Exchange]:
        return [
            rally
            for stretch, own in zip(stretches, contacts, strict=True)
            for rally in find_rallies(
                stretch,
                [c for c in own if not any(r.start_s <= c.time_s <= r.end_s for r in replays)],
            )
        ]

    replays = find_replays(stretches, rallies_outside([]))
    return rallies_outside(replays), replays


def read_play(
    stretches: list[Stretch], video: str, index: VideoIndex, models: Models
) -> tuple[list[Rally], list[Stroke]]:
    """Return a video's rallies, with the highlights ranked, and their strokes."""
    exchanges, replays = _live_rallies(stretches, models)
    rallies, strokes = [], []
    spans_s = _spans_s(exchanges, index.duration_s)
    for number, (exchange, (start_s, end_s)) in enumerate(zip(exchanges, spans_s, strict=True), 1):
        own = _strokes(exchange, video, number, index)
        replay = next((r for r in replays if start_s <= r.rally_s <= end_s), None)
        rally = Rally(
            video=video,
            rally=number,
            start_s=round(start_s, 3),
            end_s=round(end_s, 3),
            strokes=len(own),
            sequence=" ".join(stroke.type or "?" for stroke in own),
            format="doubles" if exchange.doubles else "singles",
            server_side=own[0].side if exchange.served else None,
            replay_start_s=round(replay.start_s, 3) if replay else None,
            replay_end_s=round(replay.end_s, 3) if replay else None,
            review=_doubts(exchange),
        )
        rallies.append(rally)
        strokes += own
    return rank_highlights(rallies, strokes), strokes
