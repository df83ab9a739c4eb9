"""The shuttle in three dimensions: its flight under drag, and how the camera sees it."""

import numpy as np
from numpy.typing import NDArray

DRAG_LENGTH_M = 4.6  # gives a shuttle's terminal speed of 6.7 m/s
_GRAVITY = np.array([0, 0, -9.81])
_STEPS, _TRIES = 12, 14


def advance(
    place_m: NDArray, velocity: NDArray, step_s: NDArray | float
) -> tuple[NDArray, NDArray]:
    """Return places and velocities (..., xyz) a moment on. The drag's part is exact."""
    velocity = velocity + _GRAVITY * step_s / 2
    loss = np.linalg.norm(velocity, axis=-1, keepdims=True) * step_s / DRAG_LENGTH_M + 1e-9
    place_m = place_m + velocity * step_s * np.log1p(loss) / loss
    return place_m, velocity / (1 + loss) + _GRAVITY * step_s / 2


def launch_velocity(start_m: NDArray, end_m: NDArray, flight_s: NDArray) -> NDArray[np.float64]:
    """Return the velocities (flights, xyz) that carry shuttles between points in given times."""
    flight_s = flight_s[:, None]
    aim_m = end_m - start_m - 0.2 * _GRAVITY * flight_s**2  # where it would get without gravity
    for _ in range(_TRIES):
        reach = np.linalg.norm(aim_m, axis=1, keepdims=True) / DRAG_LENGTH_M + 1e-9
        launch = aim_m / flight_s * np.expm1(np.minimum(reach, 6)) / reach
        place_m, velocity = start_m, launch
        for _ in range(_STEPS):
            place_m, velocity = advance(place_m, velocity, flight_s / _STEPS)
        aim_m = aim_m + end_m - place_m
    return launch


def _upward(floor: NDArray) -> NDArray[np.float64]:
    """Return the column that makes a map of the floor one of space. Its foreshortening is tilt."""
    sine = np.clip(floor[..., 1, 1], 0, 0.8)
    cosine = np.sqrt(1 - sine**2)
    return np.stack([0 * sine, cosine, -floor[..., 2, 1] * sine / cosine], axis=-1)


def in_view(floor: NDArray, place_m: NDArray) -> NDArray[np.float64]:
    """Return places (..., xyz) in view units; the leading axes of `floor` broadcast."""
    x, y, z = (place_m[..., [axis]] for axis in range(3))
    seen = floor[..., 0] * x + floor[..., 1] * y + floor[..., 2] + _upward(floor) * z
    return seen[..., :2] / seen[..., 2:]


def contact_m(floor: NDArray, shuttle: NDArray, feet_m: NDArray) -> NDArray[np.float64]:
    """Return where (hits, xyz) a shuttle seen at (hits, xy) was struck from these places."""
    # A racket meets the shuttle about a metre ahead in the forecourt, and overhead at the back.
    depth_m = np.abs(feet_m[:, 1]).clip(1.1, 7)
    y = np.sign(feet_m[:, 1]) * (depth_m - np.interp(depth_m, (2.5, 5), (0.8, 0.2)))
    sight = np.eye(2, 3) - shuttle[:, :, None] * (0, 0, 1)  # planes through the line of sight
    across, up, rest = (
        (sight * column).sum(axis=2)
        for column in (
            floor[:, 0],
            _upward(floor),
            (floor[:, 1] * y[:, None] + floor[:, 2])[:, None],
        )
    )
    determinant = across[:, 0] * up[:, 1] - across[:, 1] * up[:, 0]
    x = (up[:, 0] * rest[:, 1] - up[:, 1] * rest[:, 0]) / determinant
    z = (across[:, 1] * rest[:, 0] - across[:, 0] * rest[:, 1]) / determinant
    return np.c_[x.clip(-4, 4), y, z.clip(0.15, 3.2)]
