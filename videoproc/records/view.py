"""View units: the picture with its origin at the centre of the court, y upward, and a metre at
the net as its unit. A `floor` is the map (3, 3) from court metres to those.
"""

import numpy as np
from numpy.typing import NDArray

from videoproc.records.court import project

# An ankle is this far above the floor, which from a low camera is far behind the shoe.
ANKLE_HEIGHT_M = 0.09
FLIP = np.array([-1, 1])  # times a place gives its mirror image


def unit_per_m(floor: NDArray, ground_m: NDArray) -> NDArray[np.float64]:
    """Return how many view units a metre takes up at these places on the floor."""
    return 1 / np.maximum(ground_m @ floor[2, :2] + 1, 0.2)


def mirrored_floor(floor: NDArray) -> NDArray[np.float64]:
    flip = np.append(FLIP, 1)
    return flip[:, None] * floor * flip


def lying_m(floor: NDArray, places: NDArray) -> NDArray[np.float64]:
    """Return where on the court places would be if they lay on it. The leading axes broadcast."""
    horizon = floor[..., 1, 1] / np.maximum(floor[..., 2, 1], 1e-6)
    below = np.stack([places[..., 0], np.minimum(places[..., 1], 0.7 * horizon)], axis=-1)
    return project(np.linalg.inv(floor), below)


def floor_m(floor: NDArray, ankles: NDArray) -> NDArray[np.float64]:
    """Return the places on the court below ankles given in view units."""
    return np.clip(lying_m(floor, ankles - (0, ANKLE_HEIGHT_M)), (-6, -10), (6, 10))


def view_transforms(homography: NDArray) -> NDArray[np.float64]:
    """Return maps (..., 3, 3) from pixels to view units, given maps from metres to pixels."""
    centre, left, right = (project(homography, xy) for xy in ((0, 0), (-0.5, 0), (0.5, 0)))
    scale = 1 / np.linalg.norm(right - left, axis=-1)
    zero = np.zeros_like(scale)
    entries = [
        scale,
        zero,
        -scale * centre[..., 0],
        zero,
        -scale,
        scale * centre[..., 1],
        zero,
        zero,
        zero + 1,
    ]
    return np.stack(entries, axis=-1).reshape(homography.shape)
