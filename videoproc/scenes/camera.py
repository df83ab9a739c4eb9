"""Pan, tilt and zoom, from P-frame motion vectors or else from sparse optical flow."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from videoproc.records.video import PICTURE_SIDE_PX, Frame, PointPairs

_FLOW_GAP_S = 0.13
_FLOW_SHRINK = 4
_MAX_WAIT_FRAMES = 17  # more B frames than this never come in a row
_MIN_PAIRS = 25
_MIN_AGREEMENT = 0.3


@dataclass(frozen=True, slots=True)
class Motion:
    """A move of the picture: a point p, as x + iy from the centre, goes to zoom * p + shift."""

    zoom: float = 1.0
    shift_px: complex = 0j

    def then(self, other: "Motion") -> "Motion":
        return Motion(self.zoom * other.zoom, self.shift_px * other.zoom + other.shift_px)

    def undone(self) -> "Motion":
        return Motion(1 / self.zoom, -self.shift_px / self.zoom)

    def share(self, share: float) -> "Motion":
        return Motion(self.zoom**share, self.shift_px * share)

    @property
    def reach_px(self) -> float:
        """About how far it moves a point towards the edge of the picture."""
        return abs(self.shift_px) + abs(self.zoom - 1) * PICTURE_SIDE_PX / 3

    def matrix(self, shape: tuple[int, ...]) -> NDArray[np.float64]:
        """Return the move as a homography on the pixels of a picture."""
        shift = self.shift_px + (1 - self.zoom) * complex(shape[1], shape[0]) / 2
        return np.array([[self.zoom, 0, shift.real], [0, self.zoom, shift.imag], [0, 0, 1]])

    def pan_tilt_zoom(self) -> tuple[float, float, float]:
        """Return the camera's turn right and up, in picture sides, and the log of its zoom in."""
        turn = self.shift_px / PICTURE_SIDE_PX
        return -turn.real, turn.imag, float(np.log(self.zoom))


STILL = Motion()


def fit_motion(pairs: PointPairs, shape: tuple[int, ...]) -> Motion | None:
    """Return the move that most points share; None if they share none, as across a cut."""
    if len(pairs.after_px) < _MIN_PAIRS:
        return None
    moved = np.abs(pairs.after_px - pairs.before_px).sum(axis=1)
    if np.count_nonzero(moved < 0.15) > 0.6 * len(moved):
        return STILL
    centre = np.array(shape[::-1], np.float32) / 2
    slack_px = 1 + 0.04 * float(np.median(moved))
    matrix, agree = cv2.estimateAffinePartial2D(
        pairs.before_px - centre,
        pairs.after_px - centre,
        ransacReprojThreshold=slack_px,
        maxIters=60,
    )
    if (
        matrix is None
        or not matrix.size
        or agree.mean() < _MIN_AGREEMENT
        or not 0.5 < matrix[0, 0] < 2
    ):
        return None
    return Motion(float(matrix[0, 0]), complex(*matrix[:, 2]))


def _flow(before: Frame, after: Frame) -> PointPairs:
    half = [
        cv2.resize(f.picture.y, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        for f in (before, after)
    ]
    old, new = (cv2.resize(h, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA) for h in half)
    corners = cv2.goodFeaturesToTrack(old, 90, 0.005, 16)
    if corners is None or not corners.size:
        return PointPairs(np.empty((0, 2), np.float32), np.empty((0, 2), np.float32))
    moved, found, _ = cv2.calcOpticalFlowPyrLK(old, new, corners, None, winSize=(11, 11))
    return PointPairs(
        *((xy.reshape(-1, 2)[found.ravel() == 1] + 0.375) * _FLOW_SHRINK for xy in (corners, moved))
    )


def camera_steps(frames: Iterable[Frame]) -> Iterator[tuple[Frame, Motion | None]]:
    """Yield each frame with the picture's move since the frame before; None where unknown.

    The move is measured from one anchor frame to the next, and shared among those between.
    """
    anchor: Frame | None = None
    waiting: list[Frame] = []

    def measured(start: Frame) -> Iterator[tuple[Frame, Motion | None]]:
        end = waiting[-1]
        pairs = end.vectors if end.vectors and start.anchor else _flow(start, end)
        motion = fit_motion(pairs, end.picture.y.shape)
        step = motion and motion.share(1 / len(waiting))
        return ((frame, step) for frame in waiting)

    for frame in frames:
        if anchor is None:
            anchor = frame
            yield frame, None
            continue
        waiting.append(frame)
        due = frame.anchor if anchor.anchor else frame.time_s - anchor.time_s > _FLOW_GAP_S
        if due or frame.anchor or len(waiting) > _MAX_WAIT_FRAMES:
            yield from measured(anchor)
            anchor, waiting = frame, []
    if anchor and waiting:
        yield from measured(anchor)
