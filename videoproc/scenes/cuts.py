"""Where one shot ends and the next begins."""

from collections import deque
from collections.abc import Iterable, Iterator

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from videoproc.records.tracks import FrameChanges
from videoproc.records.video import Frame, Picture
from videoproc.scenes.camera import Motion, camera_steps

_THUMBNAIL = (64, 36)
_MIN_CUT_CHANGE = 7.0
_CUT_OVER_NEIGHBOURS = 2.5
_NEIGHBOURS = 3
_BLEND_SPAN_S = 0.21
_MIN_BLEND_PER_S = 9.0
_MAX_BEND = 0.42
_MIN_RECOLOURING = 0.35
_MIN_DISSOLVE_CHANGE = 6.0
_MAX_DISSOLVE_S = 2.5
_MIN_COLOUR_DISTANCE = 0.3


def thumbnail(picture: Picture) -> NDArray[np.uint8]:
    """Return a very small YUV copy of a picture."""
    return cv2.merge([cv2.resize(plane, _THUMBNAIL) for plane in (picture.y, picture.u, picture.v)])


def colours(picture: Picture) -> NDArray[np.float32]:
    """Return a colour histogram, which a shot keeps for longer than it keeps its layout."""
    return cv2.calcHist(
        [thumbnail(picture)], [0, 1, 2], None, [6, 11, 11], [16, 236, 40, 216, 40, 216]
    )


def same_shot(one: NDArray[np.float32], other: NDArray[np.float32]) -> bool:
    """Say whether two histograms, of frames some seconds apart, could come from one shot."""
    return bool(cv2.compareHist(one, other, cv2.HISTCMP_BHATTACHARYYA) < _MIN_COLOUR_DISTANCE)


def _difference(one: NDArray[np.uint8], other: NDArray[np.uint8]) -> float:
    return float(cv2.norm(one, other, cv2.NORM_L1)) / one.size


def _blend(recent: "deque[tuple[float, NDArray[np.uint8]]]") -> float:
    """Return how fast the thumbnails change if the middle one is a mix of the outer two, else 0."""
    if len(recent) < 3:
        return 0.0
    (first_s, first), (middle_s, middle), (last_s, last) = (
        recent[0],
        recent[len(recent) // 2],
        recent[-1],
    )
    share = (middle_s - first_s) / (last_s - first_s)
    span = _difference(first, last)
    if span < _MIN_BLEND_PER_S * (last_s - first_s):
        return 0.0
    bend = _difference(middle, cv2.addWeighted(first, 1 - share, last, share, 0))
    if bend > _MAX_BEND * span:
        return 0.0
    # A slow pan also changes evenly, but only moves the same colours about.
    one, other = (np.sort(own.reshape(-1, 3), axis=0) for own in (first, last))
    return span / (last_s - first_s) if _difference(one, other) > _MIN_RECOLOURING * span else 0.0


class ChangeLog:
    """Notes how each frame differs from the last as the frames go by."""

    def __init__(self) -> None:
        self._rows: list[tuple] = []

    def watch(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame, Motion | None]]:
        """Yield each frame with the picture's move since the frame before."""
        recent: deque[tuple[float, NDArray[np.uint8]]] = deque()
        for frame, step in camera_steps(frames):
            small = thumbnail(frame.picture)
            change = _difference(small, recent[-1][1]) if recent else np.nan
            recent.append((frame.time_s, small))
            while frame.time_s - recent[0][0] > _BLEND_SPAN_S:
                recent.popleft()
            camera = step.pan_tilt_zoom() if step else (np.nan,) * 3
            self._rows.append(
                (frame.number, frame.time_s, change, _blend(recent), camera, frame.damaged)
            )
            yield frame, step

    def changes(self) -> FrameChanges:
        return FrameChanges.of(self._rows)


def find_cuts(changes: FrameChanges) -> NDArray[np.int64]:
    """Return the first frame of each new shot: one that changes far more than its neighbours."""
    change = np.nan_to_num(changes.change)
    if not len(change):
        return changes.frame
    windows = sliding_window_view(np.pad(change, _NEIGHBOURS), 2 * _NEIGHBOURS + 1)
    # The third largest, since an interlaced or rate-converted cut takes two frames.
    usual = np.sort(windows, axis=1)[:, -3]
    highest = windows.argmax(axis=1) == _NEIGHBOURS
    return changes.frame[
        highest & (change > _MIN_CUT_CHANGE) & (change > _CUT_OVER_NEIGHBOURS * usual)
    ]


def find_dissolves(changes: FrameChanges) -> NDArray[np.int64]:
    """Return the middle frame of each run in which one picture fades into another."""
    fading = np.flatnonzero(changes.blend)
    middles = []
    for rows in np.split(
        fading, np.flatnonzero(np.diff(changes.time_s[fading]) > _BLEND_SPAN_S) + 1
    ):
        if len(rows) < 3:
            continue
        time_s, blend = changes.time_s[rows], changes.blend[rows]
        change = float(np.trapezoid(blend, time_s))
        if change > _MIN_DISSOLVE_CHANGE and np.ptp(time_s) < _MAX_DISSOLVE_S:
            middle_s = np.average(time_s, weights=blend) - _BLEND_SPAN_S / 2
            middles.append(changes.frame[np.searchsorted(changes.time_s, middle_s)])
    return np.array(middles, np.int64)
