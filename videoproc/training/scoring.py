"""The matching rules behind every accuracy figure."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment

# Times are written to the millisecond, so five frames at 30 fps can read as 0.167 s.
HIT_TOLERANCE_S = 1 / 6 + 1e-3
RALLY_LEAD_S = 3.0
RALLY_TAIL_S = 5.0
SHUTTLE_TOLERANCE_PX = 10.0


@dataclass(frozen=True, slots=True)
class Counts:
    """How many things were found, how many were labelled, and how many of them agree."""

    right: int = 0
    found: int = 0
    labelled: int = 0

    @property
    def f1(self) -> float | None:
        total = self.found + self.labelled
        return 2 * self.right / total if total else None

    def __add__(self, other: "Counts") -> "Counts":
        return Counts(
            self.right + other.right, self.found + other.found, self.labelled + other.labelled
        )

    def __str__(self) -> str:
        f1 = "-" if self.f1 is None else f"{self.f1:.3f}"
        return f"{f1} ({self.right} right, {self.found} found, {self.labelled} labelled)"


@dataclass(frozen=True, slots=True)
class Share:
    """How many of some things are right."""

    right: int = 0
    total: int = 0

    @staticmethod
    def of(outcomes: Iterable[bool]) -> "Share":
        listed = list(outcomes)
        return Share(int(sum(listed)), len(listed))

    @property
    def value(self) -> float | None:
        return self.right / self.total if self.total else None

    def __add__(self, other: "Share") -> "Share":
        return Share(self.right + other.right, self.total + other.total)

    def __str__(self) -> str:
        value = "-" if self.value is None else f"{self.value:.3f}"
        return f"{value} ({self.right} of {self.total})"


@dataclass(frozen=True, slots=True)
class Forecast:
    """How many of some things are right, beside how many their confidence promised."""

    outcome: Share = Share()
    promised: float = 0.0

    def __add__(self, other: "Forecast") -> "Forecast":
        return Forecast(self.outcome + other.outcome, self.promised + other.promised)

    def __str__(self) -> str:
        return f"{self.outcome} right; confidence promised {self.promised:.0f}"


def _pairs(allowed: NDArray[np.bool_], cost: NDArray[np.float64]) -> list[tuple[int, int]]:
    """Return as many allowed one-to-one pairs as possible and, of those, the cheapest."""
    rows, columns = linear_sum_assignment(np.where(allowed, cost - 1e6, 0))
    return [(int(r), int(c)) for r, c in zip(rows, columns, strict=True) if allowed[r, c]]


def match_hits(found_s: Sequence[float], labelled_s: Sequence[float]) -> list[tuple[int, int]]:
    """Return (found, labelled) places of the hits that are matched within the tolerance."""
    apart = np.abs(np.subtract.outer(np.array(found_s, float), np.array(labelled_s, float)))
    return _pairs(apart <= HIT_TOLERANCE_S, apart)


def match_rallies(
    found_s: Sequence[tuple[float, float]], hits_s: Sequence[tuple[float, float]]
) -> list[tuple[int, int]]:
    """Match rallies' (start, end) with labelled rallies' (first hit, last hit), one to one."""
    found, hits = (np.array(spans, float).reshape(-1, 2) for spans in (found_s, hits_s))
    lead, tail = hits[:, 0] - found[:, :1], found[:, 1:] - hits[:, 1]
    return _pairs(
        (lead >= 0) & (lead <= RALLY_LEAD_S) & (tail >= 0) & (tail <= RALLY_TAIL_S), lead + tail
    )


def shuttle_counts(found_px: NDArray, labelled_px: NDArray) -> Counts:
    """Compare two shuttle tracks (frames, xy) that are NaN where it is not visible."""
    right = np.linalg.norm(found_px - labelled_px, axis=1) <= SHUTTLE_TOLERANCE_PX
    return Counts(
        int(right.sum()), *(int(np.isfinite(xy[:, 0]).sum()) for xy in (found_px, labelled_px))
    )
