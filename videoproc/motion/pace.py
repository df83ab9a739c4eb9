"""A foot's path from a sensor on it: integration that starts afresh whenever the foot is down."""

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import cumulative_trapezoid
from scipy.ndimage import maximum_filter1d
from scipy.spatial.transform import Rotation

from videoproc.errors import UsageError
from videoproc.motion.attitude import GRAVITY, UP, levelling, turned
from videoproc.records.examples import Walk
from videoproc.records.series import runs

MIN_RATE_HZ = 50
_DOWN_RATE, _DOWN_ACCELERATION = 0.7, 1.5  # rad/s and m/s2
_MARGIN_S = 0.06
_STILL_RATE, _STILL_S = 0.05, 1.0
_LEVELLING_S = 2.0
_MIN_STRIDE_M = 0.15


def _held(calm: NDArray[np.bool_], samples: float) -> NDArray[np.bool_]:
    return ~maximum_filter1d(~calm, 2 * round(samples) + 1)


def foot_path(time_s: NDArray, sensor: NDArray) -> Walk:
    """Return the path of a sensor (samples, [acceleration, rate], xyz) that is evenly sampled."""
    step_s, (acceleration, rate) = float(np.diff(time_s).mean()), sensor.swapaxes(0, 1)
    if step_s > 1 / (MIN_RATE_HZ - 1):
        raise UsageError(f"it has {1 / step_s:.3g} samples a second; a path needs {MIN_RATE_HZ}")
    force, spin = np.linalg.norm(sensor, axis=2).T
    down = _held(
        (spin < _DOWN_RATE) & (np.abs(force - GRAVITY) < _DOWN_ACCELERATION), _MARGIN_S / step_s
    )
    if not down.any():
        raise UsageError("the foot is never at rest under gravity; check the units")
    if (still := _held(spin < _STILL_RATE, _STILL_S / 2 / step_s)).any():
        rate = rate - np.median(rate[still], axis=0)

    # The turn drifts slowly, so each time the foot is down, gravity takes back a part of the tilt.
    felt, stances = turned(rate, step_s).apply(acceleration), runs(down)
    level, world = levelling(felt[slice(*stances[0])].mean(axis=0)), np.empty_like(felt)
    world[: stances[0][0]] = level.apply(felt[: stances[0][0]])
    for (first, stop), until in zip(stances, [*stances[1:, 0], len(felt)], strict=True):
        tilt = levelling(
            level.apply(felt[max(first, stop - round(1 / step_s)) : stop].mean(axis=0))
        )
        share = -np.expm1(-(stop - first) * step_s / _LEVELLING_S)
        level = Rotation.from_rotvec(share * tilt.as_rotvec()) * level
        world[first:until] = level.apply(felt[first:until])

    # Whatever speed is left when the foot comes down was gathered evenly during the stride.
    drifting = cumulative_trapezoid(world - GRAVITY * UP, dx=step_s, axis=0, initial=0)
    drift = [np.interp(time_s, time_s[down], own[down]) for own in drifting.T]
    velocity = drifting - np.transpose(drift)
    velocity[: stances[0][0]] = velocity[stances[-1][1] :] = 0  # half a stride cannot be measured
    place_m = cumulative_trapezoid(velocity, dx=step_s, axis=0, initial=0)

    falls = [0]
    for first in stances[:, 0]:
        falls += [first] * bool(
            np.linalg.norm(place_m[first, :2] - place_m[falls[-1], :2]) > _MIN_STRIDE_M
        )
    x, y, _ = place_m[falls[min(1, len(falls) - 1)]]
    place_m = Rotation.from_rotvec(-np.arctan2(y, x) * UP).apply(place_m)
    return Walk(time_s, place_m, np.array(falls))
