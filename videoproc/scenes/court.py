"""Fitting the court's lines to a picture, whatever the colour of the floor."""

from itertools import combinations, product

import cv2
import numpy as np
from numpy.typing import NDArray

from videoproc.records.court import (
    CORNERS_M,
    LINE_DEPTHS_M,
    LINE_WIDTHS_M,
    LINES_ACROSS,
    LINES_M,
    Court,
    project,
)
from videoproc.scenes.lines import (
    LINE_REACH_PX,
    MIN_LINE_CONTRAST,
    Ridges,
    find_ridges,
    straight_lines,
)

# Shares of the lines in view that must show. Players, the net and captions hide some.
MIN_SUPPORT_TO_FIND = 0.66
MIN_SUPPORT_TO_KEEP = 0.5
_MIN_SHARE_IN_VIEW = 0.6
_POINTS_A_LINE = 24
_REMAP_ROWS = 32_000  # the most that OpenCV takes at once


def _line_points_m(count: int) -> NDArray[np.float64]:
    """Return (lines, count, xy), evenly along each line."""
    shares = ((np.arange(count) + 0.5) / count)[:, None]
    return LINES_M[:, :1] * (1 - shares) + LINES_M[:, 1:] * shares


_POINTS_M = _line_points_m(_POINTS_A_LINE)


def _namings() -> NDArray[np.float64]:
    """Return maps from metres to the unit square, for each way to name a quadrangle's sides."""
    widths, depths = LINE_WIDTHS_M, LINE_DEPTHS_M
    sides = [*product(widths, widths, depths, depths)]
    sides += [(w, w, -depths[2], near) for w in widths for near in depths[:2]]
    return np.array(
        [
            [
                [1 / (left + right), 0, left / (left + right)],
                [0, 1 / (far + near), near / (far + near)],
                [0, 0, 1],
            ]
            for left, right, far, near in sides
        ]
    )


_NAMINGS = _namings()


def _quadrangles(across: NDArray, along: NDArray, shape: tuple[int, ...]) -> NDArray[np.float64]:
    """Return maps from the unit square to each large quadrangle that two and two lines bound."""
    height, width = shape
    rows = -(across[:, 0] * width / 2 + across[:, 2]) / across[:, 1]
    columns = -(along[:, 1] * height * 0.65 + along[:, 2]) / along[:, 0]
    far_near = np.array([*combinations(np.argsort(rows), 2)])
    left_right = np.array([*combinations(np.argsort(columns), 2)])
    far_near = far_near[np.diff(rows[far_near])[:, 0] > 0.1 * height]
    left_right = left_right[np.diff(columns[left_right])[:, 0] > 0.2 * width]
    # (pair across, pair along, far or near, left or right, homogeneous point)
    meets = np.cross(across[far_near][:, None, :, None], along[left_right][None, :, None, :])
    far_left, far_right, near_left, near_right = (
        (meets / meets[..., 2:]).reshape(-1, 4, 3).swapaxes(0, 1)
    )
    basis = np.stack([near_right, far_left, near_left], axis=2)
    sound = np.abs(np.linalg.det(basis)) > 1
    weights = np.linalg.solve(basis[sound], far_right[sound, :, None])
    right, far, origin = (basis[sound] * weights.swapaxes(1, 2)).transpose(2, 0, 1)
    return np.stack([right + origin, far + origin, -origin], axis=2)


def _plausible(homographies: NDArray, shape: tuple[int, ...]) -> NDArray[np.bool_]:
    """Say which homographies (n, 3, 3) a camera behind one end of the court could give."""
    height, width = shape
    mapped = (homographies.reshape(-1, 3) @ np.c_[CORNERS_M, np.ones(4)].T).reshape(-1, 3, 4)
    x, y = mapped[:, 0] / mapped[:, 2], mapped[:, 1] / mapped[:, 2]
    far, near = x[:, 1] - x[:, 0], x[:, 3] - x[:, 2]
    depth = (y[:, 2] + y[:, 3] - y[:, 0] - y[:, 1]) / 2
    return (
        (mapped[:, 2] * mapped[:, 2, :1] > 0).all(axis=1)
        & (far > 0.12 * width)
        & (far < 0.92 * near)
        & (far > 0.12 * near)
        & (near > 0.3 * width)
        & (near < 3 * width)
        & (depth > 0.15 * near)
        & (depth < 1.1 * near)
        & (y[:, :2].min(axis=1) > 0)
        & (y[:, 2:].min(axis=1) < 2.6 * height)
    )


def _coverage(homographies: NDArray, ridges: Ridges, count: int, slack: int) -> NDArray:
    """Return, for each homography, the share of points on its lines that fall on ridges."""
    total = np.zeros(len(homographies))
    points_m = _line_points_m(count)
    rows = homographies.astype(np.float32).swapaxes(0, 1)
    for mask, own, kernel in (
        (ridges.across, points_m[:LINES_ACROSS], (slack, 1)),
        (ridges.along, points_m[LINES_ACROSS:], (1, slack)),
    ):
        points = np.c_[own.reshape(-1, 2), np.ones(len(own) * count)].T.astype(np.float32)
        x, y, w = rows @ points
        wide = cv2.dilate(mask, np.ones(kernel, np.uint8))
        for first in range(0, len(total), _REMAP_ROWS):
            part = slice(first, first + _REMAP_ROWS)
            places = (xy[part] / w[part] / 2 - 0.25 for xy in (x, y))
            total[part] += cv2.remap(wide, *places, cv2.INTER_NEAREST).sum(axis=1)
    return total / (len(LINES_M) * count)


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
        if found.sum() < 2 * _POINTS_A_LINE:
            break
        mass = np.maximum(lift - 0.6 * peak, 0)[found]
        miss_px = mass @ offsets[side:-side] / mass.sum(axis=1)

        # One Gauss-Newton step on the distance of each point from its line.
        matrix = court.homography / court.homography[2, 2]
        source = np.c_[_POINTS_M.reshape(-1, 2)[found], np.ones(len(mass))]
        normal = np.repeat(normals, _POINTS_A_LINE, axis=0)[found]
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


def _size_merit(homographies: NDArray) -> NDArray:
    """Favour the deeper fit: a whole court squashed into one half also lies on lines."""
    far, near = (
        project(homographies, (0, y))[..., 1] for y in (LINE_DEPTHS_M[0], -LINE_DEPTHS_M[0])
    )
    return np.abs(near - far) ** 0.15


def _far_end_moved(court: Court, way: int) -> Court:
    """Return the court with its far end one line out, where print and the net's tape confuse."""
    moved_m = CORNERS_M + way * (LINE_DEPTHS_M[0] - LINE_DEPTHS_M[1]) * np.array(
        [[0, 1], [0, 1], [0, 0], [0, 0]]
    )
    homography = cv2.getPerspectiveTransform(
        CORNERS_M.astype(np.float32), court.to_px(moved_m).astype(np.float32)
    )
    return Court(homography, court.polarity)


def _fit_score(court: Court, luma: NDArray[np.uint8]) -> float:
    """Return how much of the court shows, or 0 unless it is a badminton court."""
    probe = LineProbe(court, luma.shape)
    plausible = _plausible(court.homography[None], luma.shape)[0]
    if not plausible or probe.support(luma) < MIN_SUPPORT_TO_FIND:
        return 0.0
    shown = np.zeros_like(probe.in_view)
    shown[probe.in_view] = probe.shown(luma)
    # Other sports' courts match many of the lines, but not nearly all of them.
    absent = shown.sum(axis=1) < 0.3 * probe.in_view.sum(axis=1)
    return float(shown.mean() * _size_merit(court.homography)) if absent.sum() <= 2 else 0.0


def find_court(luma: NDArray[np.uint8], polarity: int = 1) -> Court | None:
    """Return the badminton court that a picture shows from behind one end, if there is one."""
    ridges = find_ridges(luma if polarity > 0 else 255 - luma)
    along = straight_lines(ridges.along, across=False, count=9)
    if len(along) < 3:
        return None
    across = straight_lines(ridges.across, across=True, count=14)
    if len(across) < 3:
        return None
    with np.errstate(divide="ignore", invalid="ignore"):
        guesses = (_quadrangles(across, along, luma.shape)[:, None] @ _NAMINGS).reshape(-1, 3, 3)
        guesses = guesses[_plausible(guesses, luma.shape)]
    if not len(guesses):
        return None
    guesses = guesses[
        np.argsort(-_coverage(guesses, ridges, 3, 3) * _size_merit(guesses), kind="stable")[:300]
    ]
    coverage = _coverage(guesses, ridges, _POINTS_A_LINE, 2)
    best = [
        i
        for i in np.argsort(-coverage * _size_merit(guesses), kind="stable")[:3]
        if coverage[i] > 0.35
    ]
    courts = [refine_court(Court(guesses[i], polarity), luma) for i in best]
    scores = [_fit_score(court, luma) for court in courts]
    if not any(scores):
        return None
    court = courts[int(np.argmax(scores))]
    rivals = [refine_court(_far_end_moved(court, way), luma, (3, 3, 2)) for way in (1, -1)]
    return max([court, *rivals], key=lambda own: _fit_score(own, luma))
