"""A discrete hidden Markov model for each class, over a codebook that all share.

hmmlearn cannot weight sequences, and is several times slower on many short ones.
"""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import pairwise_distances_argmin

from videoproc.models.classifiers import Classifier

Chain = tuple[NDArray, NDArray, NDArray]  # start (states,), moves (states, states), emissions

_ROUNDS = 15


def _shares(counts: NDArray) -> NDArray[np.float64]:
    return counts / counts.sum(axis=-1, keepdims=True)


def baum_welch(chain: Chain, sequences: NDArray, weights: NDArray, smoothing: float = 0) -> Chain:
    """Return a chain after one round on weighted sequences (sequences, steps) of symbols."""
    start, moves, emissions = chain
    emitted = emissions.T[sequences.T]  # (steps, sequences, states)
    forward, backward = np.empty_like(emitted), np.ones_like(emitted)
    totals = np.empty((*emitted.shape[:2], 1))
    for step, own in enumerate(emitted):
        reached = own * (forward[step - 1] @ moves if step else start)
        totals[step] = reached.sum(axis=1, keepdims=True)
        forward[step] = reached / totals[step]
    for step in range(len(emitted) - 1, 0, -1):
        backward[step - 1] = (emitted[step] * backward[step] / totals[step]) @ moves.T
    visits = forward * backward * weights[:, None]
    ahead = (emitted * backward / totals)[1:] * weights[:, None]
    seen = [
        np.bincount(sequences.T.ravel(), own.ravel(), emissions.shape[1])
        for own in visits.transpose(2, 0, 1)
    ]
    return (
        _shares(visits[0].sum(axis=0) + smoothing),
        _shares(moves * np.tensordot(forward[:-1], ahead, ((0, 1), (0, 1))) + smoothing),
        _shares(np.array(seen) + smoothing),
    )


class Hmm(Classifier):
    """Takes series (rows, observations, channels), and names the class with the best Viterbi path.

    `training` is "single" (a class's most typical series), "mean" (the mean of its series) or
    "weighted" (every distinct sequence of symbols, by how often it occurs).
    """

    def __init__(
        self,
        training: str = "weighted",
        states: int = 9,
        symbols: int = 32,
        smoothing: float = 0.02,
    ) -> None:
        self.training, self.states, self.symbols, self.smoothing = (
            training,
            states,
            symbols,
            smoothing,
        )

    def _symbols(self, x: NDArray) -> NDArray[np.intp]:
        return pairwise_distances_argmin(x.reshape(-1, x.shape[2]), self.codebook_).reshape(
            x.shape[:2]
        )

    def _chain(self, x: NDArray) -> Chain:
        mean = x.mean(axis=0, keepdims=True)
        typical = x[[np.square(x - mean).sum(axis=(1, 2)).argmin()]]
        symbols = self._symbols({"single": typical, "mean": mean, "weighted": x}[self.training])
        sequences, counts = np.unique(symbols, axis=0, return_counts=True)
        # It starts as a chain that goes through its states in step with the series.
        states = np.arange(round(self.states))
        due = np.linspace(0, states[-1], x.shape[1]).round() == states[:, None]
        chain = (
            _shares((states == 0) + 0.01),
            _shares(np.isin(states - states[:, None], (0, 1)) + 0.01),
            _shares(due @ np.eye(len(self.codebook_))[symbols].mean(axis=0) + 0.01),
        )
        for _ in range(_ROUNDS):
            chain = baum_welch(chain, sequences, counts, self.smoothing)
        return chain

    def fit(self, x: NDArray, y: NDArray) -> Self:
        self.classes_, counts = np.unique(y, return_counts=True)
        flat = np.unique(x.reshape(-1, x.shape[2]), axis=0)
        self.codebook_ = (
            KMeans(min(self.symbols, len(flat)), random_state=0).fit(flat).cluster_centers_
        )
        chains = [self._chain(x[y == label]) for label in self.classes_]
        self.starts_, self.moves_, self.emissions_ = (
            np.log(own) for own in zip(*chains, strict=True)
        )
        self.priors_ = np.log(counts / len(y))
        return self

    def decision_function(self, x: NDArray) -> NDArray:
        first, *later = self.emissions_.transpose(2, 0, 1)[self._symbols(x).T]
        best = self.starts_ + first  # (rows, classes, states)
        for emitted in later:
            best = (best[..., None] + self.moves_).max(axis=2) + emitted
        return best.max(axis=2) + self.priors_
