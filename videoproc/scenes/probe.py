"""Holding a court against a picture's painted lines, and pulling it onto them."""

import cv2
import numpy as np
from numpy.typing import NDArray

from videoproc.records.court import (
    LINES_M,
    Court,
    project,
)
from videoproc.scenes.lines import (
    LINE_REACH_PX,
    MIN_LINE_CONTRAST,
)

# Shares of the lines in view that must show. Players, the net and captions hide some.
MIN_SUPPORT_TO_FIND = 0.66
MIN_SUPPORT_TO_KEEP = 0.5
_MIN_SHARE_IN_VIEW = 0.6
POINTS_A_LINE = 24


def line_points_m(count: int) -> NDArray[np.float64]:
    """Return (lines, count, xy), evenly along each line."""
    shares = ((np.arange(count) + 0.5) / count)[:, None]
    return LINES_M[:, :1] * (1 - shares) + LINES_M[:, 1:] * shares


_POINTS_M = line_points_m(POINTS_A_LINE)


def _cross_sections(court: Court, offsets_px: NDArray) -> tuple[NDArray, NDArray]:
    """Return places (lines, points, offsets, xy) across each line, and the lines' normals."""
    points = court.to_px(_POINTS_M)
    heading = points[:, -1] - points[:, 0]
    normals = heading[:, ::-1] * (-1, 1) / np.linalg.norm(heading, axis=1, keepdims=True)
    return points[:, :, None] + offsets_px[:, None] * normals[:, None, None], normals


def _in_view(places: NDArray, shape: tuple[int, ...]) -> NDArray:
    inside = (places >= 0) & (places <= (shape[1] - 1, shape[0] - 1))
    return np.asarray(inside.all(axis=(-1, -2)))


class LineProbe:
    """A quick test, fit for every frame, of whether a court's lines are where they were."""

    def __init__(self, court: Court, shape: tuple[int, ...]) -> None:
        self.court = court
        offsets = np.array([-LINE_REACH_PX - 1, LINE_REACH_PX + 1, -1, 0, 1])
        places, _ = _cross_sections(court, offsets)
        self.in_view = _in_view(places, shape)
        self._x, self._y = np.rint(places[self.in_view]).astype(np.intp).T

    def shown(self, luma: NDArray[np.uint8]) -> NDArray[np.bool_]:
        """Say, for each point in view, whether a line is there."""
        values = luma[self._y, self._x].astype(np.int16) * self.court.polarity
        return values[2:].max(axis=0) - values[:2].max(axis=0) > MIN_LINE_CONTRAST

    def support(self, luma: NDArray[np.uint8]) -> float:
        """Return the share of the lines in view that show; 0 if too little is in view."""
        if len(self._x[0]) < _MIN_SHARE_IN_VIEW * self.in_view.size:
            return 0.0
        return float(self.shown(luma).mean())


def refine_court(
    court: Court, luma: NDArray[np.uint8], reaches_px: tuple[int, ...] = (5, 4, 4, 2)
) -> Court:
    """Pull a court that is a few pixels off onto the middle of the painted lines."""
    side = LINE_REACH_PX
    for reach in reaches_px:
        offsets = np.arange(-reach - side, reach + side + 1)
        places, normals = _cross_sections(court, offsets)
        grid = places.reshape(-1, len(offsets), 2).astype(np.float32)
        values = cv2.remap(luma, grid, None, cv2.INTER_LINEAR).astype(np.float32) * court.polarity
        lift = values[:, side:-side] - np.maximum(values[:, : -2 * side], values[:, 2 * side :])
        peak = lift.max(axis=1, keepdims=True)
        found = (peak[:, 0] > MIN_LINE_CONTRAST) & _in_view(places, luma.shape).ravel()
        if found.sum() < 2 * POINTS_A_LINE:
            break
        mass = np.maximum(lift - 0.6 * peak, 0)[found]
        miss_px = mass @ offsets[side:-side] / mass.sum(axis=1)

        # One Gauss-Newton step on the distance of each point from its line.
        matrix = court.homography / court.homography[2, 2]
        source = np.c_[_POINTS_M.reshape(-1, 2)[found], np.ones(len(mass))]
        normal = np.repeat(normals, POINTS_A_LINE, axis=0)[found]
        along_normal = (project(matrix, source[:, :2]) * normal).sum(axis=1)
        slopes = (
            np.c_[normal, -along_normal][:, :, None]
            * source[:, None]
            / (source @ matrix[2])[:, None, None]
        )
        jacobian = slopes.reshape(-1, 9)[:, :8]
        weight = np.ones(len(mass))
        for _ in range(3):
            step = np.linalg.lstsq(jacobian * weight[:, None], miss_px * weight, rcond=1e-7)[0]
            weight = 1 / np.hypot(1, jacobian @ step - miss_px)
        court = Court(matrix + np.append(step, 0).reshape(3, 3), court.polarity)
    return court
