"""Cutting a continuous recording into actions, given how much it moves at each sample."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d

from videoproc.records.series import runs

WINDOWS = ("event", "hit", "maxima", "phases", "whole")
_MIN_SAMPLES = 3
_MAX_PAUSE_S = 0.4
_HIT_OVER_GATE = 2.0


@dataclass(frozen=True, slots=True)
class Cutting:
    """How actions are cut out: the kind of window, their usual length, and the level of rest."""

    window: str
    length_s: float
    gate: float


def _around(peaks: NDArray, length: int, count: int) -> list[slice]:
    firsts = np.clip(peaks - length // 2, 0, max(0, count - length))
    return [slice(first, min(first + length, count)) for first in np.unique(firsts).tolist()]


def _by_hit(dispersion: NDArray, length: int, gate: float) -> list[slice]:
    """Return a window around each peak that stands clear of its surroundings."""
    from scipy.signal import find_peaks  # which takes half a second to import

    peaks, _ = find_peaks(np.pad(dispersion, 1), prominence=_HIT_OVER_GATE * gate, distance=length)
    return _around(peaks - 1, length, len(dispersion))


def _by_maxima(dispersion: NDArray, length: int, gate: float) -> list[slice]:
    """Return a window around each sample that is the largest of a window that slides."""
    tops = runs((dispersion >= maximum_filter1d(dispersion, length)) & (dispersion > gate))
    return _around(tops[:, 0], length, len(dispersion))


def _by_event(dispersion: NDArray, length: int, gate: float, pause: float) -> list[slice]:
    """Return each span from leaving rest to coming back; a long one is parted at its hits."""
    spans: list[list[int]] = []
    for first, stop in runs(dispersion > gate).tolist():
        if not spans or first - spans[-1][1] > pause:
            spans.append([first, stop])
        spans[-1][1] = stop
    found = []
    for first, stop in spans:
        if stop - first > 2 * length:
            hits = _by_maxima(dispersion[first:stop], length, gate)
            found += [slice(first + own.start, first + own.stop) for own in hits]
        elif dispersion[first:stop].max() > _HIT_OVER_GATE * gate:
            found.append(slice(max(0, first - 1), min(stop + 1, len(dispersion))))
    return found


def find_windows(dispersion: NDArray, rate_hz: float, cutting: Cutting) -> list[slice]:
    """Return the actions of a recording. A model of whole files finds them by event."""
    length = max(_MIN_SAMPLES, round(cutting.length_s * rate_hz))
    if cutting.window in ("event", "whole"):
        found = _by_event(dispersion, length, cutting.gate, _MAX_PAUSE_S * rate_hz)
    else:
        found = (_by_maxima if cutting.window == "maxima" else _by_hit)(
            dispersion, length, cutting.gate
        )
    return [own for own in found if own.stop - own.start >= _MIN_SAMPLES]
