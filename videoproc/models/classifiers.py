"""Classifiers that scikit-learn fits. They keep plain arrays, so a saved one needs no pickle."""

from itertools import combinations
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.naive_bayes import GaussianNB
from sklearn.svm import SVC

from videoproc.models.network import Network


class Classifier(ClassifierMixin, BaseEstimator):
    """Gives each class a score on the scale of a logit."""

    classes_: NDArray

    def decision_function(self, x: NDArray) -> NDArray:
        raise NotImplementedError

    def predict(self, x: NDArray) -> NDArray:
        return self.classes_[self.decision_function(x).argmax(axis=1)]


class Svm(Classifier):
    """A support vector machine on the output of `Products`: one against one, or one against all."""

    def __init__(
        self,
        kernel: str = "rbf",
        against_all: bool = False,
        penalty: float = 4.0,
        gamma: float = 0.7,
    ) -> None:
        self.kernel, self.against_all, self.penalty, self.gamma = (
            kernel,
            against_all,
            penalty,
            gamma,
        )

    def _kernel(self, x: NDArray) -> NDArray[np.float32]:
        products, gamma = x[:, :-1], np.float32(self.gamma)
        if self.kernel == "rbf":
            return np.exp(gamma * (2 * products - x[:, -1:] - self.norms_))
        if self.kernel == "poly":
            return np.square(base := gamma * products + 1) * base
        return (
            np.tanh(gamma * products / 2 - np.float32(0.5))
            if self.kernel == "sigmoid"
            else products
        )

    def fit(self, x: NDArray, y: NDArray) -> Self:
        self.classes_, y = np.unique(y, return_inverse=True)
        self.norms_, count = x[:, -1].copy(), len(self.classes_)
        kernel = self._kernel(x).astype(float)
        machine = SVC(C=self.penalty, kernel="precomputed")
        # Each machine's weights over the training rows, and the classes it is for and against.
        weights, offsets, votes = [], [], []
        if self.against_all or count == 2:
            for own in range(count == 2, count):
                machine.fit(kernel, y == own)
                weights.append(np.bincount(machine.support_, machine.dual_coef_[0], len(y)))
                offsets.append(machine.intercept_[0])
                votes.append([-1, 1] if count == 2 else 2 * np.eye(count)[own])
        else:
            of = y[machine.fit(kernel, y).support_]
            offsets = machine.intercept_
            for one, other in combinations(range(count), 2):
                duals = (of == one) * machine.dual_coef_[other - 1] + (
                    of == other
                ) * machine.dual_coef_[one]
                weights.append(np.bincount(machine.support_, duals, len(y)))
                votes.append(np.eye(count)[one] - np.eye(count)[other])
        self.weights_, self.offsets_, self.votes_ = map(np.array, (weights, offsets, votes))
        return self

    def decision_function(self, x: NDArray) -> NDArray:
        margins = self._kernel(x) @ self.weights_.T.astype(np.float32) + self.offsets_
        if self.against_all or len(self.classes_) == 2:
            return margins @ self.votes_
        # A class is as likely as it is to win every one of its duels.
        won, lost = (-np.logaddexp(0, sign * 3 * margins) for sign in (-1, 1))
        return won @ (self.votes_ > 0) + lost @ (self.votes_ < 0)


class Fisher(Classifier):
    """Fisher's linear discriminant, with its scatter matrix shrunk towards a sphere."""

    def __init__(self, shrinkage: float = 0.1) -> None:
        self.shrinkage = shrinkage

    def fit(self, x: NDArray, y: NDArray) -> Self:
        found = LinearDiscriminantAnalysis("lsqr", self.shrinkage).fit(x, y)
        self.classes_, weights = found.classes_, np.c_[found.coef_, found.intercept_]
        self.weights_ = np.r_[0 * weights, weights] if len(weights) == 1 else weights
        return self

    def decision_function(self, x: NDArray) -> NDArray:
        return x @ self.weights_[:, :-1].T + self.weights_[:, -1]


class Bayes(Classifier):
    """Gaussian naive Bayes."""

    def __init__(self, smoothing: float = 0.02) -> None:
        self.smoothing = smoothing

    def fit(self, x: NDArray, y: NDArray) -> Self:
        found = GaussianNB(var_smoothing=self.smoothing).fit(x, y)
        self.classes_, self.priors_ = found.classes_, found.class_prior_
        self.means_, self.variances_ = found.theta_, found.var_ + 1e-12
        return self

    def decision_function(self, x: NDArray) -> NDArray:
        misses = np.square(x[:, None] - self.means_) / self.variances_ + np.log(self.variances_)
        return np.log(self.priors_) - misses.sum(axis=2) / 2


class Exported(Classifier):
    """A network that was trained with torch and runs without it, on some `parts` of rows."""

    onnx_: NDArray[np.uint8]

    def __init__(self, parts: tuple[str, ...] = ()) -> None:
        self.parts = parts

    def fit(self, x: NDArray, y: NDArray) -> Self:
        raise NotImplementedError("train a `training.networks.NetworkClassifier`, and export that")

    def decision_function(self, x: NDArray) -> NDArray:
        if not hasattr(self, "_network"):
            self._network = Network(self.onnx_.tobytes())
        return self._network(*network_inputs(x, self.parts))[0]


def network_inputs(x: NDArray, parts: tuple[str, ...]) -> list[NDArray[np.float32]]:
    return [np.ascontiguousarray(own, np.float32) for own in [x[name] for name in parts] or [x]]
