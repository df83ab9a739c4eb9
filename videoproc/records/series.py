"""Arithmetic on values along time."""

import numpy as np
from numpy.typing import NDArray


def fill_gaps(
    at: NDArray, times: NDArray, values: NDArray, max_gap: float = np.inf
) -> NDArray[np.float64]:
    """Read values (times, ...) at other times, bridging NaN in gaps up to `max_gap` long."""
    columns = values.reshape(len(times), -1)
    known = np.isfinite(columns)
    rows = np.arange(len(times))[:, None]
    last_known = np.maximum.accumulate(np.where(known, rows, -1))
    next_known = np.minimum.accumulate(np.where(known, rows, len(times))[::-1])[::-1]
    before = last_known[np.clip(np.searchsorted(times, at + 1e-9, side="right") - 1, 0, None)]
    after = next_known[np.clip(np.searchsorted(times, at - 1e-9), None, len(times) - 1)]
    # Past either end the nearest value is held, for half as long as a gap may be.
    before, after = (
        np.where(before < 0, after, before),
        np.where(after == len(times), before, after),
    )
    before, after = np.minimum(before, len(times) - 1), np.maximum(after, 0)
    span, since = times[after] - times[before], at[:, None] - times[before]
    column = np.arange(columns.shape[1])
    start, end = columns[before, column], columns[after, column]
    read = start + (end - start) * np.clip(since / np.maximum(span, 1e-9), 0, 1)
    read[np.where(span > 0, span, 2 * np.abs(since)) > max_gap] = np.nan
    return read.reshape(len(at), *values.shape[1:])


def runs(marked: NDArray[np.bool_]) -> NDArray[np.intp]:
    """Return the (first, stop) of each run of marked samples."""
    return np.flatnonzero(np.diff(marked, prepend=False, append=False)).reshape(-1, 2)


def read_at(signals: NDArray, places: NDArray) -> NDArray[np.float64]:
    """Return signals (samples, ...) between their samples."""
    places = np.clip(places, 0, len(signals) - 1)
    before = np.minimum(places.astype(int), max(len(signals) - 2, 0))
    after = np.minimum(before + 1, len(signals) - 1)
    share = (places - before).reshape(-1, *[1] * (signals.ndim - 1))
    return signals[before] * (1 - share) + signals[after] * share
