"""Reading the play: from a video's passages to its rallies and strokes."""

from typing import Any

import numpy as np

from videoproc.models.store import Models
from videoproc.play.bounds import spans_s
from videoproc.play.endings import last_flights, read_endings, with_opinion
from videoproc.play.exchanges import Exchange
from videoproc.play.looks import board_of, kit_of
from videoproc.play.replays import live_rallies
from videoproc.play.review import doubts_of
from videoproc.records.play import Passage, SeenRally
from videoproc.records.results import SERVES, STROKE_TYPES, Rally, Stroke
from videoproc.records.tracks import FAR, NEAR, SIDES
from videoproc.records.video import VideoIndex

_SURE_HAND = 0.75
_STRIDE = np.hanning(17) / np.hanning(17).sum()


def _metres(value: float) -> float | None:
    return round(float(value), 2) if np.isfinite(value) else None


def _strokes(
    exchange: Exchange, video: str, index: VideoIndex, own: dict[str, Any]
) -> list[Stroke]:
    """Return a rally's strokes; `own` describes a user's classifier, if one has named them."""
    strokes = []
    if not exchange.served:
        side = SIDES[1 - exchange.contacts[0].side]
        strokes.append(Stroke(video=video, rally=0, stroke=0, side=side, observed=False))
    is_serve = np.isin(STROKE_TYPES, SERVES)
    for contact in exchange.contacts:
        beliefs = contact.type_beliefs * (is_serve == (not strokes))
        kind, belief = STROKE_TYPES[beliefs.argmax()], float(beliefs.max() / beliefs.sum())
        label = contact.own_class and contact.own_class[0]
        if contact.own_class and own["label"] == "type":
            label = None
            if kind not in own.get("keeps", ()):
                kind, belief = contact.own_class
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
    exchanges, replays = live_rallies(passages)
    if not exchanges:
        return []
    own = models.own_classifier()
    doubles = np.array([exchange.doubles for exchange in exchanges])
    endings = read_endings(last_flights(exchanges), doubles, models)
    rallies = []
    for exchange, ending, (start_s, end_s) in zip(
        exchanges, endings, spans_s(exchanges, index.duration_s), strict=True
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
            review=doubts_of(exchange),
            near_run_m=_run_m(exchange, NEAR),
            far_run_m=_run_m(exchange, FAR),
        )
        strokes = tuple(_strokes(exchange, video, index, own))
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
