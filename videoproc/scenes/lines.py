"""Straight painted lines in a picture."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

# Far enough from a line's middle to be on the floor, even beside the camera.
LINE_REACH_PX = 5
MIN_LINE_CONTRAST = 10


@dataclass(frozen=True, slots=True)
class Ridges:
    """Masks, at half size, of thin marks that run across the picture and along its depth."""

    across: NDArray[np.uint8]
    along: NDArray[np.uint8]


def find_ridges(luma: NDArray[np.uint8]) -> Ridges:
    """Mark pixels that are lighter than both their sides, away from print and crowds."""
    reach = LINE_REACH_PX
    padded = cv2.copyMakeBorder(luma, *[reach] * 4, cv2.BORDER_REPLICATE)
    inner, before, after = slice(reach, -reach), slice(None, -2 * reach), slice(2 * reach, None)
    masks = []
    for one, other in (
        (padded[before, inner], padded[after, inner]),
        (padded[inner, before], padded[inner, after]),
    ):
        lift = cv2.subtract(luma, cv2.max(one, other))
        half = cv2.dilate(lift, np.ones((2, 2), np.uint8))[1::2, 1::2]
        masks.append((half > MIN_LINE_CONTRAST).view(np.uint8))
    busy = cv2.blur((masks[0] | masks[1]) * np.uint8(255), (21, 21)) > 0.42 * 255
    return Ridges(*(mask * ~busy for mask in masks))


def _thin(mask: NDArray[np.uint8], axis: int) -> NDArray[np.uint8]:
    """Keep one pixel of each run along the axis, so that thick lines get no extra votes."""
    return mask & ~np.roll(mask, 1, axis=axis)


def straight_lines(mask: NDArray[np.uint8], *, across: bool, count: int) -> NDArray[np.float64]:
    """Return the best-supported lines of a ridge mask as (a, b, c): ax + by + c = 0, full size."""
    thin = _thin(mask, 0 if across else 1)
    low, high = np.radians((70, 110) if across else (-68, 68))
    step = np.radians(0.5)
    peaks = cv2.HoughLines(thin, 1, step, 45 if across else 30, min_theta=low, max_theta=high)
    if peaks is None or not peaks.size:
        return np.empty((0, 3))
    rho, theta = peaks.reshape(-1, 2)[:300].T
    points = cv2.findNonZero(thin).reshape(-1, 2).astype(np.float32)
    close = np.abs(np.c_[np.cos(theta), np.sin(theta)] @ points.T - rho[:, None]) < 1.5
    votes = close.sum(axis=1)
    free = np.ones(len(points), dtype=bool)
    lines: list[tuple[float, float, float]] = []
    # Each line claims its pixels, which silences the many Hough peaks that graze it.
    while len(lines) < count and votes.max(initial=0) >= 25:
        own = close[votes.argmax()] & free
        dx, dy, x, y = cv2.fitLine(points[own], cv2.DIST_L2, 0, 0.01, 0.01).ravel()
        lines.append((-dy, dx, dy * (2 * x + 1.5) - dx * (2 * y + 1.5)))
        own |= free & (np.abs((points - (x, y)) @ (-dy, dx)) < 1.5)
        votes -= close[:, own].sum(axis=1)
        free &= ~own
    return np.array(lines, dtype=np.float64).reshape(-1, 3)
