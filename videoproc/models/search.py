"""Three ways to seek the best point of the unit cube with a given number of tries."""

from collections.abc import Callable
from itertools import product

import numpy as np
from numpy.typing import NDArray

Fitness = Callable[[NDArray], NDArray]  # of points (points, dimensions), which it may run at once

_PARTICLES, _OWN_PULL, _SWARM_PULL, _MAX_SPEED = 20, 1.5, 1.7, 0.3
_INDIVIDUALS, _BITS, _TURN = 80, 60, 0.01 * np.pi


def grid(fitness: Fitness, dimensions: int, tries: int, _: np.random.Generator) -> None:
    side = max(1, int(tries ** (1 / dimensions) + 1e-9))
    fitness(np.array([*product((np.arange(side) + 0.5) / side, repeat=dimensions)]))


def particle_swarm(fitness: Fitness, dimensions: int, tries: int, rng: np.random.Generator) -> None:
    place = rng.random((min(_PARTICLES, tries), dimensions))
    speed = rng.uniform(-_MAX_SPEED, _MAX_SPEED, place.shape)
    best, best_merit = place.copy(), np.full(len(place), -np.inf)
    for inertia in np.linspace(0.9, 0.4, tries // len(place)):
        better = (merit := fitness(place)) > best_merit
        best[better], best_merit[better] = place[better], merit[better]
        own, swarm = rng.random((2, *place.shape))
        speed = inertia * speed + _OWN_PULL * own * (best - place)
        speed += _SWARM_PULL * swarm * (best[best_merit.argmax()] - place)
        speed = speed.clip(-_MAX_SPEED, _MAX_SPEED)
        place = (place + speed).clip(0, 1)


def quantum_genetic(
    fitness: Fitness, dimensions: int, tries: int, rng: np.random.Generator
) -> None:
    """A gene is a qubit, held as an angle; a gate turns it towards the fitter of two readings."""
    angles = np.full((min(_INDIVIDUALS, tries), dimensions, _BITS // dimensions), np.pi / 4)
    worth = 0.5 ** np.arange(1, angles.shape[2] + 1)
    best, best_merit = np.zeros(angles.shape[1:], int), -np.inf
    for _ in range(tries // len(angles)):
        bits = (rng.random(angles.shape) < np.sin(angles) ** 2).astype(int)
        merit = fitness(bits @ worth)
        towards = np.where(merit[:, None, None] > best_merit, bits - best, best - bits)
        angles = (angles + _TURN * towards * np.isfinite(best_merit)).clip(_TURN, np.pi / 2 - _TURN)
        if merit.max() > best_merit:
            best, best_merit = bits[merit.argmax()], merit.max()


SEARCHES = {"grid": grid, "pso": particle_swarm, "qga": quantum_genetic}
