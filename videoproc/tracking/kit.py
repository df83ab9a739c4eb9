"""The colours that the players wear, by which they are followed through changes of ends."""

import numpy as np
from numpy.typing import NDArray

from videoproc.records.skeleton import HIPS, JOINTS, KNEES, NECK, PELVIS, SHOULDERS
from videoproc.records.video import Picture

_TRUNK = [PELVIS, NECK, *SHOULDERS, *HIPS, *KNEES]


def _blends() -> NDArray[np.float32]:
    """Return weights (garments, points, joints) that put points on a shirt and on shorts."""
    weights = np.zeros((2, 9, len(JOINTS)), np.float32)
    for point, (share, line) in enumerate(np.ndindex(3, 3)):
        up, down = 0.35 + 0.2 * share, 0.15 * share
        weights[0, point, [PELVIS, NECK]] = 1 - up, up / 2
        weights[0, point, [NECK, *SHOULDERS][line]] += up / 2
        weights[1, point, [HIPS[line % 2], KNEES[line % 2]]] = 1 - down, down
    return weights[..., _TRUNK]


_BLENDS = _blends()


def kit_colours(picture: Picture, joints_px: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return each end's YUV of shirt and shorts (sides, 2, 3), from its first player, or NaN."""
    points = _BLENDS @ joints_px[:, 0][:, None, _TRUNK]
    x, y = np.clip(np.nan_to_num(points), 0, np.subtract(picture.y.shape[::-1], 1)).astype(int).T
    values = np.stack([picture.y[y, x], picture.u[y // 2, x // 2], picture.v[y // 2, x // 2]])
    return np.sort(values, axis=1)[:, 4].T + 0 * points[:, :, 0, :1]
