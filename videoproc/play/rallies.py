"""Reading the play: from a video's passages to its rallies and strokes."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from videoproc.models.store import Models
from videoproc.play.endings import last_flights, read_endings, with_opinion
from videoproc.play.exchanges import Exchange, find_rallies
from videoproc.play.looks import board_of, kit_of
from videoproc.play.replays import Replay, find_replays
from videoproc.records.play import Passage, SeenRally
from videoproc.records.results import SERVES, STROKE_TYPES, Rally, Stroke
from videoproc.records.tracks import FAR, NEAR, PLAY_RATE_HZ, SIDES
from videoproc.records.video import VideoIndex

# Short enough that one false hit at either end leaves the bounds within 3 s and 5 s of the play.
_LEAD_S, _HIDDEN_SERVE_LEAD_S = 1.3, 2.5
_MIN_TAIL_S, _TAIL_S, _MAX_TAIL_S = 1.0, 2.0, 4.5
_AFTER_LANDING_S = 1.0
_SURE_HAND = 0.75
_DOUBTFUL_HIT, _DOUBTFUL_LAST_HIT = 0.5, 0.8
_RISE_STEPS, _MIN_RISE = 4, 0.4  # more than a bounce
_STRIDE = np.hanning(17) / np.hanning(17).sum()


def _metres(value: float) -> float | None:
    return round(float(value), 2) if np.isfinite(value) else None


def _strokes(exchange: Exchange, video: str, index: VideoIndex, own_types: bool) -> list[Stroke]:
    strokes = []
    if not exchange.served:
        side = SIDES[1 - exchange.contacts[0].side]
        strokes.append(Stroke(video=video, rally=0, stroke=0, side=side, observed=False))
    is_serve = np.isin(STROKE_TYPES, SERVES)
    for contact in exchange.contacts:
        beliefs = contact.type_beliefs * (is_serve == (not strokes))
        kind, belief = STROKE_TYPES[beliefs.argmax()], float(beliefs.max() / beliefs.sum())
        label = contact.own_class and contact.own_class[0]
        if contact.own_class and own_types:
            (kind, belief), label = contact.own_class, None
        frame = index.frame_nearest(contact.time_s)
        hitter, opponent = contact.ground_m[[contact.side, 1 - contact.side]]
        sure = max(contact.backhand_belief, 1 - contact.backhand_belief) >= _SURE_HAND
        stroke = Stroke(
            video=video,
            rally=0,
            stroke=0,
            time_s=round(float(index.time_s[frame]), 3),
            frame=frame,
            side=SIDES[contact.side],
            type=kind,
            confidence=round(contact.belief * belief, 2),
            observed=True,
            label=label,
            backhand=contact.backhand_belief > 0.5 if sure else None,
            hitter_x_m=_metres(hitter[0]),
            hitter_y_m=_metres(hitter[1]),
            opponent_x_m=_metres(opponent[0]),
            opponent_y_m=_metres(opponent[1]),
            contact_x_m=_metres(contact.struck_m[0]),
            contact_y_m=_metres(contact.struck_m[1]),
            contact_height_m=_metres(contact.struck_m[2]),
        )
        strokes.append(stroke)
    return strokes


def _climbs(height: NDArray) -> NDArray:
    return height[_RISE_STEPS:] - height[:-_RISE_STEPS]


def _rises_again(exchange: Exchange) -> bool:
    """Say whether the shuttle climbs when the last stroke's own flight must be past its top."""
    height = exchange.passage.shuttle[exchange.steps.stop :][: 2 * PLAY_RATE_HZ, 1]
    return bool((_climbs(height) > _MIN_RISE).any())


def _doubts(exchange: Exchange) -> str | None:
    contacts, passage, steps = exchange.contacts, exchange.passage, exchange.steps
    doubts = {
        "serve not seen": not exchange.served,
        "another camera hides part of it": not passage.on_screen[steps][:-30].all(),
        "one side hits twice running": any(a.side == b.side for a, b in pairwise(contacts)),
        "an uncertain hit": min(contact.belief for contact in contacts) < _DOUBTFUL_HIT,
        "the last stroke may be a miss": len(contacts) > 1
        and contacts[-1].belief < _DOUBTFUL_LAST_HIT,
        "the shuttle rises after the last stroke": _rises_again(exchange),
        "shuttle seldom seen": np.isfinite(passage.shuttle[steps, 0]).mean() < 0.4,
        "a player seldom seen": exchange.passage.players_seen[steps].mean() < 0.8,
    }
    return "; ".join(doubt for doubt, holds in doubts.items() if holds) or None


def _finish_s(exchange: Exchange) -> float:
    """Return when a rally is over: later if the shuttle flies on, as after a missed hit."""
    passage, last_s = exchange.passage, exchange.contacts[-1].time_s
    after = (passage.time_s > last_s) & (passage.time_s < last_s + _MAX_TAIL_S)
    flying = _climbs(passage.shuttle[after, 1])
    flying_s = passage.time_s[after][: len(flying)][np.abs(flying) > _MIN_RISE]
    return float(
        np.clip(flying_s.max(initial=0) + _AFTER_LANDING_S, last_s + _TAIL_S, last_s + _MAX_TAIL_S)
    )


def _spans_s(exchanges: list[Exchange], duration_s: float) -> list[list[float]]:
    """Return each rally's start and end, which keep to the court view where they can."""
    spans: list[list[float]] = []
    for place, exchange in enumerate(exchanges):
        first_s, last_s = exchange.contacts[0].time_s, exchange.contacts[-1].time_s
        shown_s = exchange.passage.time_s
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


def _live_rallies(passages: list[Passage]) -> tuple[list[Exchange], list[Replay]]:
    def rallies_outside(replays: list[Replay]) -> list[Exchange]:
        rallies = []
        for passage in passages:
            own = [r for r in replays if passage.time_s[0] <= r.start_s <= passage.time_s[-1]]
            live = [
                c
                for c in passage.contacts
                if not any(r.start_s <= c.time_s <= r.end_s for r in own)
            ]
            rallies += find_rallies(passage, live)
        return rallies

    replays = find_replays(passages, rallies_outside([]))
    return rallies_outside(replays), replays


def _run_m(exchange: Exchange, side: int) -> float | None:
    """Return how far a singles player ran, with strides and jumps evened out."""
    places_m = exchange.passage.ground_m[exchange.steps, side] @ (1, 1j)
    seen = np.isfinite(places_m)
    if exchange.doubles or seen.mean() < 0.8 or seen.sum() <= len(_STRIDE):
        return None
    return round(float(np.abs(np.diff(np.convolve(places_m[seen], _STRIDE, "valid"))).sum()), 1)


def read_play(
    passages: list[Passage], video: str, index: VideoIndex, models: Models
) -> list[SeenRally]:
    """Return a video's rallies as they were seen, not yet numbered."""
    exchanges, replays = _live_rallies(passages)
    if not exchanges:
        return []
    own_types = models.own_classifier().get("label") == "type"
    doubles = np.array([exchange.doubles for exchange in exchanges])
    endings = read_endings(last_flights(exchanges), doubles, models)
    rallies = []
    for exchange, ending, (start_s, end_s) in zip(
        exchanges, endings, _spans_s(exchanges, index.duration_s), strict=True
    ):
        replay = next((r for r in replays if start_s <= r.rally_s <= end_s), None)
        rally = Rally(
            video=video,
            rally=0,
            start_s=round(start_s, 3),
            end_s=round(end_s, 3),
            strokes=0,
            format="doubles" if exchange.doubles else "singles",
            replay_start_s=round(replay.start_s, 3) if replay else None,
            replay_end_s=round(replay.end_s, 3) if replay else None,
            review=_doubts(exchange),
            near_run_m=_run_m(exchange, NEAR),
            far_run_m=_run_m(exchange, FAR),
        )
        strokes = tuple(_strokes(exchange, video, index, own_types))
        ending = with_opinion(ending, exchange.contacts[-1].side, exchange.contacts[-1].end_beliefs)
        rallies.append(SeenRally(rally, strokes, ending, kit_of(exchange), board_of(exchange)))
    return rallies


def why_no_rallies(passages: list[Passage]) -> str:
    if not passages:
        return "no view shows the lines of a badminton court from behind one end"
    if not any(passage.players_seen.any() for passage in passages):
        return "a court is shown, but never with a player at each end"
    shuttle = np.concatenate([passage.shuttle[passage.on_screen, 0] for passage in passages])
    return (
        "a court and players are shown, but no rally could be followed; "
        f"the shuttle was seen for {np.isfinite(shuttle).mean():.0%} of that time"
    )
