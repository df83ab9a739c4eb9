"""Strokes and actions to learn from or to classify, whether from video, skeletons or sensors."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

SERIES_SAMPLES = 120  # 30 for each of the four phases from T0 to T4


def as_rows(**parts: NDArray) -> NDArray[np.void]:
    """Return arrays with one first axis as one array of rows, which scikit-learn can split."""
    kinds = [
        (name, np.float32 if part.dtype == float else part.dtype, part.shape[1:])
        for name, part in parts.items()
    ]
    rows = np.empty(len(next(iter(parts.values()))), kinds)
    for name, part in parts.items():
        rows[name] = part
    return rows


@dataclass(frozen=True, slots=True)
class Examples:
    """Rows with their classes.

    Every row has `series` (samples, channels), `measures` (channels, measures) and `facts`. Strokes
    may also have `volume` and `context`, which the shipped network reads, or `rgb`.
    """

    rows: NDArray[np.void]
    classes: NDArray[np.str_]  # "lift|push" accepts either, and is not trained on
    groups: NDArray[np.str_]  # the match or the person; no group is ever split
    test: NDArray[np.bool_]
    channels: Sequence[str]
    facts: Sequence[str]  # several may share a name

    def __getitem__(self, rows: NDArray) -> "Examples":
        parts = {name: getattr(self, name)[rows] for name in ("rows", "classes", "groups", "test")}
        return replace(self, **parts)


@dataclass(frozen=True, slots=True)
class Recording:
    """Evenly spaced samples of body-worn sensors, or of a skeleton. NaN is a gap."""

    time_s: NDArray[np.float64]
    # By name, (samples, [acceleration in m/s2, angular rate in rad/s], xyz).
    sensors: dict[str, NDArray[np.float64]]
    pressures: dict[str, NDArray[np.float64]]
    joints: NDArray[np.float64] | None = None  # (samples, joints, 2 or 3 axes)

    @property
    def rate_hz(self) -> float:
        return float((len(self.time_s) - 1) / (self.time_s[-1] - self.time_s[0]))


@dataclass(frozen=True, slots=True)
class Action:
    """A part of a recording, and its class."""

    start_s: float
    end_s: float
    action: str
    confidence: float


@dataclass(frozen=True, slots=True)
class Walk:
    """A foot's path. It starts at the origin, and its first stride is along x."""

    time_s: NDArray[np.float64]
    place_m: NDArray[np.float64]  # (samples, xyz); the height drifts
    footfalls: NDArray[np.int64]  # the first sample, and each at which the foot comes down

    @property
    def strides(self) -> int:
        return len(self.footfalls) - 1

    @property
    def distance_m(self) -> float:
        """The length of the foot's path over the ground."""
        return float(np.linalg.norm(np.diff(self.place_m[:, :2], axis=0), axis=1).sum())

    @property
    def closure_m(self) -> float:
        """How far from its start the path ends, over the ground."""
        return float(np.linalg.norm(self.place_m[-1, :2]))


@dataclass(frozen=True, slots=True)
class Trial:
    """How a model did on examples that it had not learned from."""

    model: str
    accuracy: float
    macro_f1: float
    train_s: float  # for one fold, tuning included
    predict_ms: float  # for one example
    examples: int
    split: str
    classes: tuple[str, ...]
    confusion: list[list[int]]  # true class by predicted class
    importance: dict[str, float] = field(default_factory=dict)  # accuracy lost without a feature


@dataclass(frozen=True, slots=True)
class Trained:
    """What `train` made."""

    classes: dict[str, int]  # with the number of examples of each
    settings: dict[str, float]  # that the tuner chose
    trial: Trial | None  # None if all the examples are of one match or person
