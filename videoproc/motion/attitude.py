"""Which way a sensor is turned, from its angular rate and from gravity."""

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

GRAVITY = 9.80665
UP = np.array([0.0, 0, 1])


def _multiply_up(turns: NDArray) -> None:
    """Turn matrices into their running product, in place and by halves."""
    if len(turns) > 1:
        turns[1::2] = turns[:-1:2] @ turns[1::2]
        _multiply_up(turns[1::2])
        turns[2::2] = turns[1:-1:2] @ turns[2::2]


def turned(rate: NDArray, step_s: float) -> Rotation:
    """Return the sensor's turn since its first sample, given rates (samples, xyz) in rad/s."""
    steps = np.r_[np.zeros((1, 3)), (rate[1:] + rate[:-1]) * step_s / 2]
    _multiply_up(turns := Rotation.from_rotvec(steps).as_matrix())
    return Rotation.from_matrix(turns, assume_valid=True)


def levelling(acceleration: NDArray) -> Rotation:
    """Return the least turn that makes an acceleration, measured at rest, point up."""
    return (
        Rotation.align_vectors(UP, acceleration)[0] if acceleration.any() else Rotation.identity()
    )


def attitude_deg(sensor: NDArray, rate_hz: float) -> NDArray[np.float64]:
    """Return (samples, [yaw, pitch, roll]) over an action, which starts level and at no yaw."""
    turns = turned(sensor[:, 1], 1 / rate_hz)
    # Over a whole action, what is not gravity nearly cancels.
    attitude = levelling(turns.apply(sensor[:, 0]).mean(axis=0)) * turns
    angles = np.unwrap(attitude.as_euler("ZYX", suppress_warnings=True), axis=0)
    return np.degrees(angles - angles[0] * (1, 0, 0))
