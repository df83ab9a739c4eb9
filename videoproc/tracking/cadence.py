"""Which frames are worth tracking: about 30 a second, and none that repeats the one before."""

import cv2
import numpy as np
from numpy.typing import NDArray

from videoproc.records.video import Frame

# Takes every frame up to 40 fps, and every other one at 50 and 60.
_MIN_GAP_S = 0.0249
# A picture that stays the same for longer is a still scene, not a frame-rate conversion.
_MAX_REPEAT_S = 0.0501
_CHANGE = 14
_REPEAT_SHARE = 0.08


class Cadence:
    """Picks the frames that show something new, from those of one chunk in order."""

    def __init__(self) -> None:
        self._rows: NDArray[np.uint8] | None = None
        self._taken_s = -np.inf
        self._changed = 0

    def is_fresh(self, frame: Frame) -> bool:
        since_s = frame.time_s - self._taken_s
        if since_s < _MIN_GAP_S:
            return False
        rows = frame.picture.y[::8].copy()
        if self._rows is not None:
            changed = int(np.count_nonzero(cv2.absdiff(rows, self._rows) > _CHANGE))
            if changed < _REPEAT_SHARE * self._changed and since_s < _MAX_REPEAT_S:
                return False
            self._changed = changed
        self._rows, self._taken_s = rows, frame.time_s
        return True


def even_times(time_s: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return when fresh frames were filmed, which a conversion of frame rate has made uneven."""
    if len(time_s) < 5:
        return time_s
    smooth = time_s.copy()
    smooth[2:-2] = np.convolve(time_s, np.full(5, 0.2), "valid")
    # Beside a real gap the average is wrong, and shows it by being far off.
    return np.maximum.accumulate(np.where(np.abs(smooth - time_s) < 0.016, smooth, time_s))
