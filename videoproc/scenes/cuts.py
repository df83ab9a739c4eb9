"""Where one shot ends and the next begins."""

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


class ChangeLog:
    """Notes how each frame differs from the last as the frames go by."""

    def __init__(self) -> None:
        self._rows: list[tuple] = []

    def watch(self, frames: Iterable[Frame]) -> Iterator[tuple[Frame, Motion | None]]:
        """Yield each frame with the picture's move since the frame before."""
        last = None
        for frame, step in camera_steps(frames):
            small = thumbnail(frame.picture)
            change = np.nan if last is None else cv2.norm(small, last, cv2.NORM_L1) / small.size
            camera = step.pan_tilt_zoom() if step else (np.nan,) * 3
            self._rows.append((frame.number, frame.time_s, change, camera, frame.damaged))
            last = small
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
