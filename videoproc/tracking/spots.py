"""Small moving bright spots, any of which may be the shuttle."""

import cv2
import numpy as np
from numpy.typing import NDArray

from videoproc.models.network import Network
from videoproc.records.tracks import SPOTS_KEPT

# A frame is compared with those this many before and after it. With 1 a slow shuttle would
# cancel itself.
FRAME_SPREAD = 2
PATCH_PX = 32
_CELL_PX = 4
_SPOTS = 28
_NEAREST = 5
_SURE_LOGIT = 1.0
_NO_SPOTS = np.full((SPOTS_KEPT, 3), (0, 0, -np.inf), np.float32)
_MIN_BRIGHTENING = 9
_POOL = np.ones((1, _CELL_PX), np.uint8)
_APART = np.ones((5, 5), np.uint8)
_BUSY_RATE = 0.03  # a frame
_BUSY_DISCOUNT = 1.3

Lumas = tuple[NDArray[np.uint8], NDArray[np.uint8], NDArray[np.uint8]]  # before, now, after


def brightest_spots(
    lumas: Lumas, count: int, busy: NDArray[np.float32] | None = None
) -> NDArray[np.intp]:
    """Return where (spots, xy) the middle frame most outshines both of the others.

    `busy` remembers, from call to call, where that is always so, as in a ticker or a lit advert.
    """
    # A shuttle is taller than two rows, so every other row is enough.
    before, now, after = (luma[1::2] for luma in lumas)
    gain = cv2.subtract(now, cv2.max(before, after))
    rows = cv2.max(gain[::2], gain[1::2])
    pooled = np.ascontiguousarray(cv2.dilate(rows, _POOL, anchor=(0, 0))[:, ::_CELL_PX])
    around = cv2.dilate(pooled, _APART)
    peaks = np.flatnonzero(pooled >= cv2.max(around, _MIN_BRIGHTENING))
    merit = pooled.ravel()[peaks].astype(np.float32)
    if busy is not None:
        merit -= _BUSY_DISCOUNT * busy.ravel()[peaks]
        cv2.accumulateWeighted(around, busy, _BUSY_RATE)
    row, column = np.divmod(peaks[np.argsort(-merit, kind="stable")[:count]], pooled.shape[1])
    return np.stack([column, row], axis=1) * _CELL_PX + _CELL_PX // 2


def take_patches(
    lumas: Lumas, xy_px: NDArray[np.intp], side: int = PATCH_PX
) -> tuple[NDArray[np.uint8], NDArray]:
    """Return patches (spots, 3, side, side) and their centres, which are moved in from an edge."""
    height, width = lumas[0].shape
    corner = np.minimum(np.maximum(xy_px - side // 2, 0), (width - side, height - side))
    patches, corners = np.empty((len(corner), 3, side, side), np.uint8), corner.tolist()
    for place, luma in enumerate(lumas):
        for patch, (left, top) in zip(patches, corners, strict=True):
            patch[place] = luma[top : top + side, left : left + side]
    return patches, corner + (side - 1) / 2


class SpotScorer:
    """Finds the spots most like a shuttle in each of a run of frames."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._busy: NDArray[np.float32] | None = None
        self._last_px: NDArray = np.zeros(2)

    def spots(self, lumas: Lumas) -> NDArray[np.float32]:
        """Return (kept, [x, y, logit]); a logit of -inf fills up the places left over."""
        if self._busy is None:
            self._busy = np.zeros(np.floor_divide(lumas[1].shape, _CELL_PX), np.float32)
        spots = brightest_spots(lumas, _SPOTS, self._busy)
        nearest = np.argsort(np.abs(spots - self._last_px).sum(axis=1), kind="stable")
        scored = [_NO_SPOTS]
        # A shuttle in plain view is among the few spots nearest to where it just was.
        for part in (nearest[:_NEAREST], nearest[_NEAREST:]):
            if len(part) and scored[-1][:, 2].max() < _SURE_LOGIT:
                patches, centres = take_patches(lumas, spots[part])
                scored += self._network(patches)
                scored[-1][:, :2] += centres
        every = np.concatenate(scored)
        best = every[np.argsort(-every[:, 2], kind="stable")[:SPOTS_KEPT]]
        if best[0, 2] > 0:
            self._last_px = best[0, :2]
        return best
