"""Small moving bright spots, any of which may be the shuttle."""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from videoproc.models.store import Network

# A frame is compared with those this many before and after it. With 1 a slow shuttle would
# cancel itself.
FRAME_SPREAD = 2
PATCH_PX = 32
_CELL_PX = 4
_SPOTS = 32
_MIN_BRIGHTENING = 9
_POOL = np.ones((_CELL_PX, _CELL_PX), np.uint8)
_APART = np.ones((5, 5), np.uint8)

Lumas = tuple[NDArray[np.uint8], NDArray[np.uint8], NDArray[np.uint8]]  # before, now, after


def brightest_spots(lumas: Lumas, count: int = _SPOTS) -> NDArray[np.intp]:
    """Return where (spots, xy) the middle frame most outshines both of the others."""
    before, now, after = lumas
    gain = cv2.subtract(now, cv2.max(before, after))
    rows = gain.reshape(-1, _CELL_PX, gain.shape[1]).max(axis=1)
    pooled = np.ascontiguousarray(cv2.dilate(rows, _POOL[:1], anchor=(0, 0))[:, ::_CELL_PX])
    peaks = np.flatnonzero(pooled >= cv2.max(cv2.dilate(pooled, _APART), _MIN_BRIGHTENING))
    peaks = peaks[np.argsort(~pooled.ravel()[peaks], kind="stable")[:count]]
    row, column = np.divmod(peaks, pooled.shape[1])
    return np.stack([column, row], axis=1) * _CELL_PX + _CELL_PX // 2


def take_patches(
    lumas: Lumas, xy_px: NDArray[np.intp], side: int = PATCH_PX
) -> tuple[NDArray[np.uint8], NDArray]:
    """Return patches (spots, 3, side, side) and their centres, which are moved in from an edge."""
    height, width = lumas[0].shape
    corner = np.clip(xy_px - side // 2, 0, (width - side, height - side))
    patches = [
        sliding_window_view(luma, (side, side))[corner[:, 1], corner[:, 0]] for luma in lumas
    ]
    return np.stack(patches, axis=1), corner + (side - 1) / 2


def score_spots(lumas: Lumas, network: Network, keep: int) -> NDArray[np.float32]:
    """Return (keep, [x, y, logit]) for the spots most like a shuttle; logit -inf fills it up."""
    best = np.full((keep, 3), (0, 0, -np.inf), np.float32)
    spots = brightest_spots(lumas)
    if len(spots):
        patches, centres = take_patches(lumas, spots)
        (out,) = network(patches)
        order = np.argsort(-out[:, 2])[:keep]
        best[: len(order)] = out[order]
        best[: len(order), :2] += centres[order]
    return best
