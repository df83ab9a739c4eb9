"""Labelled rallies that come as pose and shuttle tracks."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray

from videoproc.play.hits import Hit
from videoproc.records.court import HALF_LENGTH_M, HALF_SINGLES_WIDTH_M, Court, project
from videoproc.records.results import STROKE_TYPES
from videoproc.records.skeleton import PELVIS, feet, from_sides
from videoproc.records.tracks import PLAY_RATE_HZ, SIDES, PlayTracks
from videoproc.records.view import view_transforms
from videoproc.tracking.stretches import complete_skeletons
from videoproc.training.sources import read_rows

_COURT_POINTS_M = np.array([[-1, 1], [1, 1], [-1, -1], [1, -1]]) * [
    HALF_SINGLES_WIDTH_M,
    HALF_LENGTH_M,
]
_STRAIGHT_RUN = 8
LABEL = np.dtype(
    [("step", float), ("side", int), ("types", bool, len(STROKE_TYPES)), ("backhand", float)]
)


@dataclass(frozen=True, slots=True)
class LabelledTracks:
    """Tracks and their hits."""

    tracks: PlayTracks
    labels: NDArray[np.void]  # of LABEL; several types may be right, and backhand may be NaN
    group: str
    complete: bool = True  # every hit is labelled
    name: tuple[str, ...] = ()  # its game and rally in the match
    court: Court | None = None


def given_hits(rally: LabelledTracks, jitter: NDArray | int = 0) -> list[Hit]:
    """Return a rally's labels as hits."""
    steps = np.rint(rally.labels["step"] + jitter).clip(0, len(rally.tracks.time_s) - 1)
    return [
        Hit(int(step), int(side), 1.0)
        for step, side in zip(steps, rally.labels["side"], strict=True)
    ]


def _label(step: float, row: dict[str, str]) -> tuple[float, int, list[bool], float]:
    """Return a row of a table of strokes as a `LABEL`."""
    types = [name in row["type"].split("|") for name in STROKE_TYPES]
    return step, SIDES.index(row["side"]), types, float(row["backhand"] or "nan")


def _matches(data: Path, split: str) -> Iterator[tuple[dict[str, str], Court, NDArray, NDArray]]:
    """Yield each match's row, court, joints (frames, sides, joints, xy) and shuttle, in pixels."""
    for match in read_rows(data / "tracks/matches.csv"):
        if match["split"] == split:
            with np.load(data / "tracks" / f"{match['match']}.npz", allow_pickle=False) as arrays:
                pose, shuttle = (
                    np.where(arrays[k] < 0, np.nan, arrays[k]) for k in ("pose", "shuttle")
                )
                corners = arrays["court"][[0, 1, 4, 5]].astype(np.float32)
            court = Court(cv2.getPerspectiveTransform(_COURT_POINTS_M.astype(np.float32), corners))
            yield match, court, from_sides(pose[:, :, 3:5], pose[:, :, 5:]), shuttle


def _without_bridges(shuttle_px: NDArray) -> NDArray:
    """Blank the ruler-straight runs with which the source bridged its gaps."""
    spread = np.ptp(
        sliding_window_view(np.diff(shuttle_px, axis=0), _STRAIGHT_RUN - 1, axis=0), axis=2
    )
    inner = np.r_[0, np.ones(_STRAIGHT_RUN - 2), 0]
    bridged = np.convolve((spread <= 1).all(axis=1), inner) > 0
    return np.where(
        bridged[:, None] | (shuttle_px == 0).all(axis=1, keepdims=True), np.nan, shuttle_px
    )


def load_rallies(data: Path, split: str) -> list[LabelledTracks]:
    """Return the rallies of one split of `tracks/`, with each label moved onto the contact."""
    spans, strokes = defaultdict(list), defaultdict(list)
    for row in read_rows(data / "tracks/rallies.csv"):
        spans[row["match"]].append(row)
    for row in read_rows(data / "tracks/strokes.csv"):
        strokes[row["match"], row["game"], row["rally"]].append(row)
    rallies = []
    for match, court, joints_px, shuttle_px in _matches(data, split):
        to_view = view_transforms(court.homography)
        joints, shuttle = (
            project(to_view, joints_px),
            project(to_view, _without_bridges(shuttle_px)),
        )
        for span in spans[match["match"]]:
            first, count = int(span["first_row"]), int(span["rows"])
            rows, time_s = slice(first, first + count), np.arange(count) / PLAY_RATE_HZ
            whole = complete_skeletons(time_s, time_s, joints[rows])
            tracks = PlayTracks(
                time_s, np.ones(count, bool), shuttle[rows], whole, to_view @ court.homography
            )
            shift = int(match["contact_offset_frames"]) - first
            own = strokes[span["match"], span["game"], span["rally"]]
            labels = np.sort(
                np.array([_label(int(row["row"]) + shift, row) for row in own], LABEL),
                order="step",
            )
            if len(labels) and np.isfinite(tracks.shuttle).any():
                rallies.append(
                    LabelledTracks(
                        tracks,
                        labels,
                        match["match"],
                        span["complete"] == "1",
                        (span["game"], span["rally"]),
                        court,
                    )
                )
    return rallies


def type_follows(rallies: list[LabelledTracks]) -> list[list[float]]:
    """Return the log of how much likelier each type (column) is after each type (row)."""
    counts = np.ones((len(STROKE_TYPES),) * 2)
    for types in (rally.labels["types"].astype(int) for rally in rallies if rally.complete):
        counts += types[:-1].T @ types[1:]
    expected = np.outer(counts.sum(axis=1), counts.sum(axis=0)) / counts.sum()
    return np.log(counts / expected).round(2).tolist()


def training_skeletons_m(data: Path) -> NDArray[np.float32]:
    """Return real players' skeletons about the pelvis, in metres; far and near take turns."""
    found = []
    for _, court, all_joints, _ in _matches(data, "train"):
        joints = all_joints[::7][np.isfinite(all_joints[::7]).all(axis=(1, 2, 3))]
        metre = court.px_per_m(court.to_m(feet(joints)))[..., None, None]
        found.append((joints - joints[:, :, [PELVIS]]) / metre)
    return np.concatenate(found, dtype=np.float32).reshape(-1, *found[0].shape[2:])
