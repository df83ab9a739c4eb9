"""Fitting a pipeline, after choosing its classifier's settings within the training data."""

from typing import Self

import numpy as np
from joblib import Parallel, delayed
from numpy.typing import NDArray
from sklearn.base import clone
from sklearn.model_selection import GroupKFold
from sklearn.pipeline import Pipeline

from videoproc.errors import UsageError
from videoproc.models.classifiers import Classifier
from videoproc.models.logits import softmax
from videoproc.models.search import SEARCHES
from videoproc.models.transformers import augmented

_FOLDS = 3


def group_folds(y: NDArray, groups: NDArray, most: int) -> list[tuple[NDArray, NDArray]]:
    """Return (train, test) rows that share no group, and leave enough to learn from."""
    count = min(most, len(np.unique(groups)))
    folds = GroupKFold(count).split(y, y, groups) if count > 1 else ()
    return [(train, test) for train, test in folds if 1 < len(np.unique(y[train])) < len(train)]


class Tuned(Classifier):
    """A pipeline whose last step's settings are sought between the bounds of `space`."""

    def __init__(
        self,
        pipeline: Pipeline,
        space: dict[str, tuple[float, float]],
        search: str | None = None,
        fits: int = 400,
        copies: int = 0,
        jobs: int = -1,
        seed: int = 0,
    ) -> None:
        self.pipeline, self.space, self.search, self.fits = pipeline, space, search, fits
        self.copies, self.jobs, self.seed = copies, jobs, seed

    def _settings(self, point: NDArray) -> dict[str, float]:
        low, high = np.transpose([*self.space.values()])
        return dict(zip(self.space, (low * (high / low) ** point).tolist(), strict=True))

    def _sought(self, x: NDArray, y: NDArray, groups: NDArray) -> dict[str, float]:
        folds = []
        for train, test in group_folds(y, groups, _FOLDS):
            rows, classes = augmented(x[train], y[train], self.copies)
            front = clone(self.pipeline[:-1])
            folds.append(
                (front.fit_transform(rows, classes), classes, front.transform(x[test]), y[test])
            )
        if not folds:
            raise UsageError(
                "tuning needs examples of the classes from two or more matches or people"
            )

        def merit(point: NDArray) -> float:
            right, belief = [], []
            for rows, classes, held, truth in folds:
                own = (
                    clone(self.pipeline[-1]).set_params(**self._settings(point)).fit(rows, classes)
                )
                beliefs, is_true = (
                    softmax(own.decision_function(held)),
                    own.classes_ == truth[:, None],
                )
                right.append(is_true[np.arange(len(held)), beliefs.argmax(axis=1)])
                belief.append((beliefs * is_true).sum(axis=1))
            # Accuracy has wide plateaus, on which the surer model wins.
            return float(np.concatenate(right).sum() + np.concatenate(belief).mean())

        def fitness(points: NDArray) -> NDArray:
            merits = Parallel(self.jobs, prefer="threads")(map(delayed(merit), points))
            tried.extend(zip(merits, points, strict=True))
            return np.array(merits)

        tried: list[tuple[float, NDArray]] = []
        SEARCHES[str(self.search)](
            fitness, len(self.space), self.fits, np.random.default_rng(self.seed)
        )
        return self._settings(max(tried, key=lambda own: own[0])[1])

    def fit(self, x: NDArray, y: NDArray, groups: NDArray) -> Self:
        self.settings_ = self._sought(x, y, groups) if self.search else {}
        self.pipeline_ = clone(self.pipeline)
        self.pipeline_[-1].set_params(**self.settings_)
        self.classes_ = self.pipeline_.fit(*augmented(x, y, self.copies)).classes_
        return self

    def decision_function(self, x: NDArray) -> NDArray:
        return self.pipeline_.decision_function(x)
