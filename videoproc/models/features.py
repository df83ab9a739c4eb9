"""Measures of signals over time, shared by strokes, skeletons and sensors."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from videoproc.records.examples import SERIES_SAMPLES
from videoproc.records.series import read_at

MEASURES = (
    *("mean", "variance", "least", "most", "skew", "kurtosis", "change", "crossings"),
    *("mean_velocity", "peak_velocity", "mean_acceleration"),
    *("peak_amplitude", "peak_hz", "mean_hz"),
)


def angle_deg(one: NDArray, other: NDArray) -> NDArray[np.float64]:
    """Return the angle between vectors along the last axis."""
    lengths = np.linalg.norm(one, axis=-1) * np.linalg.norm(other, axis=-1)
    return np.degrees(np.arccos(np.clip((one * other).sum(axis=-1) / (lengths + 1e-12), -1, 1)))


def corners(limbs: NDArray) -> NDArray[np.int64]:
    """Return (end, joint, end) for every two limbs that meet: 22 in a Kinect skeleton."""
    return np.array(
        [
            (one, joint, other)
            for joint in np.unique(limbs)
            for one, other in combinations(sorted(limbs[:, ::-1][limbs == joint]), 2)
        ]
    )


def joint_angles_deg(joints: NDArray, triples: NDArray) -> NDArray[np.float64]:
    """Return the angles (..., corners) of skeletons (..., joints, axes)."""
    one, joint, other = (joints[..., own, :] for own in triples.T)
    return angle_deg(one - joint, other - joint)


def phase_marks(height: NDArray, hit: int) -> NDArray[np.int64]:
    """Return T0 to T4: the start, the top of the backswing, its bottom, the hit and the finish."""
    height = np.nan_to_num(height)
    bottom = hit // 2 + int(height[hit // 2 : max(hit, 1)].argmin())
    finish = hit + int(np.abs(height[hit:] - height[hit]).argmax())
    return np.array([0, int(height[: bottom + 1].argmax()), bottom, hit, finish])


def as_series(signals: NDArray, marks: NDArray | None = None) -> NDArray[np.float64]:
    """Return a fixed number of samples: evenly, or as many between each two marks."""
    marks = np.array([0, len(signals) - 1]) if marks is None else marks
    shares = np.arange(SERIES_SAMPLES) * (len(marks) - 1) / SERIES_SAMPLES
    return read_at(signals, np.interp(shares, np.arange(len(marks)), marks))


def measures(signals: NDArray, rate_hz: float) -> NDArray[np.float64]:
    """Return the time and frequency `MEASURES` (channels, measures) of three or more samples."""
    mean = signals.mean(axis=0)
    centred = signals - mean
    variance = np.square(centred).mean(axis=0)
    square = np.square(standard := centred / np.sqrt(variance + 1e-12))
    velocity = np.diff(signals, axis=0) * rate_hz
    spectrum = np.abs(np.fft.rfft(centred, axis=0))[1:] * 2 / len(signals)
    hertz = np.fft.rfftfreq(len(signals), 1 / rate_hz)[1:]
    found = [
        *(mean, variance, signals.min(axis=0), signals.max(axis=0)),
        *(
            (square * standard).mean(axis=0),
            np.square(square).mean(axis=0),
            signals[-1] - signals[0],
        ),
        (centred[1:] * centred[:-1] < 0).mean(axis=0) * rate_hz,
        *(np.abs(velocity).mean(axis=0), np.abs(velocity).max(axis=0)),
        np.abs(np.diff(velocity, axis=0)).mean(axis=0) * rate_hz,
        *(spectrum.max(axis=0), hertz[spectrum.argmax(axis=0)]),
        hertz @ spectrum / (spectrum.sum(axis=0) + 1e-12),
    ]
    return np.stack(found, axis=1)
