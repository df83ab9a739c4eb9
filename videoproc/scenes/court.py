"""Finding the court in a picture by its lines, whatever the colour of the floor."""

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
    Ridges,
    find_ridges,
    straight_lines,
)
from videoproc.scenes.probe import (
    MIN_SUPPORT_TO_FIND,
    POINTS_A_LINE,
    LineProbe,
    line_points_m,
    refine_court,
)

_REMAP_ROWS = 32_000  # the most that OpenCV takes at once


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
    points_m = line_points_m(count)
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
    coverage = _coverage(guesses, ridges, POINTS_A_LINE, 2)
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
