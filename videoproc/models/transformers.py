"""Steps that turn rows of `Examples` into what a classifier takes. They learn only arrays."""

import warnings
from typing import Self

import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.decomposition import PCA

from videoproc.models.features import MEASURES


class Step(TransformerMixin, BaseEstimator):
    def fit(self, x: NDArray, y: NDArray | None = None) -> Self:
        return self


def shortened(series: NDArray, samples: int) -> NDArray[np.float64]:
    """Return series (rows, samples, channels) as the means of so many equal parts."""
    return series.reshape(len(series), samples, -1, series.shape[2]).mean(axis=2, dtype=float)


class Flatten(Step):
    """Gives each row's facts, measures and samples of its series; or its variances alone."""

    def __init__(self, samples: int = 8, variance_only: bool = False) -> None:
        self.samples, self.variance_only = samples, variance_only

    def transform(self, x: NDArray) -> NDArray[np.float64]:
        if self.variance_only:
            return x["measures"][..., MEASURES.index("variance")].astype(float)
        parts = (x["facts"], x["measures"], shortened(x["series"], self.samples))
        return np.concatenate([part.reshape(len(x), -1) for part in parts], axis=1)


class Series(Step):
    """Gives each row's series as (samples, channels)."""

    def __init__(self, samples: int = 10) -> None:
        self.samples = samples

    def transform(self, x: NDArray) -> NDArray[np.float64]:
        return shortened(x["series"], self.samples)


class Standardise(Step):
    """Fills gaps, pulls in outliers and takes z-scores, along the last axis.

    It then keeps the columns that tell the classes apart best, each weighted by how well it does.
    """

    def __init__(self, keep: int = 200) -> None:
        self.keep = keep

    def fit(self, x: NDArray, y: NDArray | None = None) -> Self:
        flat = x.reshape(-1, x.shape[-1])
        with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # empty columns
            least, low, median, high, most = np.nan_to_num(
                np.nanpercentile(flat, (1, 25, 50, 75, 99), axis=0)
            )
        # A box plot's outer fences, but a rare class may lie beyond them.
        bounds = (
            np.minimum(low - 3 * (high - low), least),
            np.maximum(high + 3 * (high - low), most),
        )
        clean = np.where(np.isfinite(x), x, median).clip(*bounds)
        mean, spread = (own(clean.reshape(flat.shape), axis=0) for own in (np.mean, np.std))
        scores = (clean - mean) / (spread := np.where(spread > 1e-9, spread, np.inf))
        between = sum(
            np.mean(y == label) * np.square(scores[y == label].mean(axis=0))
            for label in np.unique(np.asarray(y))
        )
        merit = np.sqrt(np.reshape(between, (-1, x.shape[-1])).mean(axis=0))
        self.columns_ = np.sort(np.argsort(-merit, kind="stable")[: self.keep])
        scale = merit / (np.sqrt(np.square(merit[self.columns_]).mean()) + 1e-12) / spread
        self.table_ = np.stack([median, *bounds, mean, scale])[:, self.columns_]
        return self

    def transform(self, x: NDArray) -> NDArray[np.float64]:
        (median, low, high, mean, scale), x = self.table_, x[..., self.columns_]
        return (np.where(np.isfinite(x), x, median).clip(low, high) - mean) * scale


class Principal(Step):
    """Projects on the principal components that hold a share of the variance."""

    def __init__(self, share: float = 0.95) -> None:
        self.share = share

    def fit(self, x: NDArray, y: NDArray | None = None) -> Self:
        found = PCA(self.share).fit(x)
        self.mean_, self.components_ = found.mean_, found.components_
        return self

    def transform(self, x: NDArray) -> NDArray[np.float64]:
        return (x - self.mean_) @ self.components_.T


class Products(Step):
    """Gives inner products with the training rows, and last with itself, which make any kernel.

    A tuner runs the steps before a classifier once a fold, so every candidate reuses them.
    """

    def fit(self, x: NDArray, y: NDArray | None = None) -> Self:
        self.rows_, self.scale_ = x.astype(np.float32), np.square(x).sum(axis=1).mean() + 1e-12
        return self

    def transform(self, x: NDArray) -> NDArray[np.float32]:
        x = x.astype(np.float32)
        return np.c_[x @ self.rows_.T, np.square(x).sum(axis=1)] / np.float32(self.scale_)


def augmented(x: NDArray, y: NDArray, copies: int) -> tuple[NDArray, NDArray]:
    """Return rows followed by noisy copies, each a little shifted in time and scaled."""
    rng, parts = np.random.default_rng(0), [x]
    for _ in range(copies):
        copy, samples = x.copy(), np.arange(x["series"].shape[1])
        shifted = (samples + rng.integers(-4, 5, (len(x), 1))).clip(0, samples[-1])
        copy["series"] = np.take_along_axis(copy["series"], shifted[..., None], axis=1)
        for name in ("series", "measures", "facts"):
            spread = np.nan_to_num(x[name]).std(axis=0)
            size = rng.normal(1, 0.05, (len(x), *[1] * spread.ndim))
            copy[name] = copy[name] * size + 0.05 * spread * rng.normal(size=x[name].shape)
        parts.append(copy)
    return (np.concatenate(parts), np.tile(y, len(parts))) if copies else (x, y)
