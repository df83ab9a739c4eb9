"""Each stroke as a clip, from before contact to the reply, for the 2D and 3D networks."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from videoproc.play.features import Features, bridged_shuttle
from videoproc.play.hits import Hit, replies
from videoproc.records.skeleton import ELBOWS, PELVIS, WRISTS
from videoproc.records.tracks import PlayTracks
from videoproc.records.view import unit_per_m

CLIP_CELLS = 24
_AROUND_CONTACT = np.array([-9, -5, -2, 0, 2, 5])  # steps
_TO_REPLY = np.array([0.25, 0.4, 0.55, 0.7, 0.85, 1.0])  # shares of the flight after those
_FROM_PREVIOUS = np.array([1.0, 0.5])
_NO_REPLY_STEPS = 24
_HITTER_WINDOW_M = 4.0
_VIEW_LOW, _VIEW_SIZE = np.array([-4.5, -3.5]), np.array([9.0, 10.5])


def _heat(cells: NDArray) -> NDArray[np.float32]:
    """Draw points (..., points, xy), given in shares of the window, as (..., rows, columns)."""
    places = np.nan_to_num(cells * CLIP_CELLS - 0.5, nan=-9).astype(np.float32)
    profile = np.maximum(
        1 - np.abs(np.arange(CLIP_CELLS, dtype=np.float32) - places[..., None]) / 1.5, 0
    )
    return profile[..., 1, :].swapaxes(-1, -2) @ profile[..., 0, :]


def stroke_clips(
    tracks: PlayTracks, features: Features, hits: Sequence[Hit]
) -> tuple[NDArray, NDArray]:
    """Return heat-map volumes (hits, 4, times, rows, columns) and context (hits, measures).

    The four maps show the hitter's body, the hitter's arms with the shuttle, and then, on the whole
    court, the shuttle and both players. The context has positions, timing and the strokes beside.
    """
    step, side = np.array([(hit.step, hit.side) for hit in hits]).T
    linked = np.r_[replies(hits), False]
    gaps = np.where(linked, np.diff(step, prepend=0, append=0), _NO_REPLY_STEPS)
    since, until = gaps[:-1, None], gaps[1:, None]
    offsets = np.c_[
        -since * _FROM_PREVIOUS,
        np.tile(_AROUND_CONTACT, (len(step), 1)),
        _AROUND_CONTACT[-1] + (until - _AROUND_CONTACT[-1]) * _TO_REPLY,
    ]
    wanted = np.rint(step[:, None] + offsets).astype(int)
    at = np.clip(wanted, 0, len(tracks.time_s) - 1)
    inside = (at == wanted)[..., None]

    shown = at[:, len(_FROM_PREVIOUS) :]
    hitter, shuttle = (
        tracks.joints[shown, side[:, None]],
        bridged_shuttle(tracks)[shown][:, :, None],
    )
    centre = tracks.joints[step, side, PELVIS][:, None, None]
    metre = unit_per_m(tracks.floor, tracks.ground_m()[step, side])[:, None, None, None]
    arms = np.concatenate([hitter[:, :, ELBOWS + WRISTS], shuttle, shuttle], axis=2)
    close = [
        (points - centre) / metre / _HITTER_WINDOW_M + (0.5, 0.35) for points in (hitter, arms)
    ]
    both = tracks.joints[shown][:, :, :, ::2].reshape(*shown.shape, -1, 2)
    wide = [(points - _VIEW_LOW) / _VIEW_SIZE for points in (shuttle, both)]
    strengths = (0.6, 0.8, 2.0, 0.3)
    volumes = np.stack(
        [s * _heat(cells) for s, cells in zip(strengths, close + wide, strict=True)], axis=1
    )

    own, other = (features.players[at, whose[:, None]] * inside for whose in (side, 1 - side))
    contact = slice(len(_FROM_PREVIOUS) + 1, len(_FROM_PREVIOUS) + len(_AROUND_CONTACT))
    context = [
        2 * side - 1,
        np.c_[linked[:-1], linked[1:]],
        2 * np.log(np.c_[since, until].clip(4) / _NO_REPLY_STEPS),
        features.common[at] * inside,
        own[:, contact],
        own[:, [0, -1], :7],
        other[:, [0, contact.start + 2, -3, -1]],
    ]
    return volumes, np.concatenate(
        [c.reshape(len(step), -1) for c in context], axis=1, dtype=np.float32
    )
