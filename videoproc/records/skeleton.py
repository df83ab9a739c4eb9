"""The joints of a player, and the limbs between them."""

import numpy as np
from numpy.typing import NDArray

JOINTS = (
    "pelvis",
    "neck",
    "head",
    *(
        f"{side}_{joint}"
        for joint in ("shoulder", "elbow", "wrist", "hip", "knee", "ankle")
        for side in ("left", "right")
    ),
)
PELVIS, NECK, HEAD = 0, 1, 2
SHOULDERS, ELBOWS, WRISTS, HIPS, KNEES, ANKLES = ([i, i + 1] for i in range(3, 15, 2))

# (parent, child) of a tree rooted at the pelvis. Limb i ends at joint i + 1.
LIMBS = np.array([*zip((0, 1, 1, 1, 3, 4, 5, 6, 0, 0, 9, 10, 11, 12), range(1, 15), strict=True)])

# The order of the joints after left and right change places.
MIRRORED = np.array([0, 1, 2, 4, 3, 6, 5, 8, 7, 10, 9, 12, 11, 14, 13])


def from_sides(ears: NDArray, sided: NDArray) -> NDArray[np.float32]:
    """Return skeletons (..., joints, xy) from two ears and the twelve left and right joints."""
    pairs = (sided[..., 6:8, :], sided[..., :2, :], ears)
    middles = [pair.mean(axis=-2, keepdims=True) for pair in pairs]
    return np.concatenate([*middles, sided], axis=-2).astype(np.float32)


def feet(joints: NDArray) -> NDArray:
    """Return the point between the ankles of skeletons (..., joints, xy)."""
    return joints[..., ANKLES, :].mean(axis=-2)
