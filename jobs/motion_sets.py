"""The public sets of skeleton and sensor data, as examples."""

from collections.abc import Iterable
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from videoproc.motion.actions import FACTS, action_rows, channels, dispersion, rest_gate
from videoproc.motion.attitude import GRAVITY
from videoproc.motion.windows import Cutting, find_windows
from videoproc.records.examples import Examples, Recording
from videoproc.records.series import fill_gaps
from videoproc.results.headings import Layout
from videoproc.results.recordings import read_recording
from videoproc.training.sources import read_rows

# A recording, its windows, its class, its group, and whether it is for testing.
Item = tuple[Recording, list[slice], str, str, bool]

_WHOLE = [slice(None)]
_GESTURE_FRAMES = 30  # to either side of a gesture's labelled instant
_FEET_RATE_HZ = 120  # not stated; it only scales the features
_SKILLED = 2.5
_WRIST_WINDOW_S = 3.0


def _examples(items: Iterable[Item]) -> Examples:
    rows, facts = [], []
    for recording, windows, *known in items:
        rows.append(action_rows(recording, windows))
        facts += [known] * len(windows)
    classes, groups, test = map(np.array, zip(*facts, strict=True))
    return Examples(np.concatenate(rows), classes, groups, test, channels(recording), FACTS)


def _worn(samples: NDArray, rate_hz: float, rate_unit: float) -> Recording:
    """Return samples (samples, sensors, [acceleration in g, angular rate]) as a recording."""
    sensors = samples.reshape(len(samples), -1, 2, 3) * np.array([[GRAVITY], [rate_unit]])
    named = {f"sensor{n}": own for n, own in enumerate(sensors.swapaxes(0, 1))}
    return Recording(np.arange(len(samples)) / rate_hz, named, {})


def msrc12(motion: Path) -> Examples:
    points = read_rows(motion / "msrc12/action_points.csv")
    items = []
    with np.load(motion / "msrc12/sequences.npz", allow_pickle=False) as sequences:
        for name, first in {row["sequence"]: row for row in points}.items():
            time_s = np.arange(len(joints := sequences[name])) / 30
            joints = np.where(joints.any(axis=(1, 2), keepdims=True), joints, np.nan)
            frames = [int(row["frame"]) for row in points if row["sequence"] == name]
            windows = [
                slice(max(0, f - _GESTURE_FRAMES), f + _GESTURE_FRAMES)
                for f in frames
                if f < len(joints)
            ]
            recording = Recording(time_s, {}, {}, fill_gaps(time_s, time_s, joints))
            items.append((recording, windows, first["gesture"], first["subject"], False))
    return _examples(items)


def shin(motion: Path) -> Examples:
    with np.load(motion / "football/shin.npz", allow_pickle=False) as given:
        parts = zip(given["windows"], given["label"], given["split"], strict=True)
        return _examples(
            (_worn(w, 100, np.pi / 180), _WHOLE, label, split, split == "test")
            for w, label, split in parts
        )


def feet(motion: Path, skill: bool = False) -> Examples:
    """Return the trials by action, or else the rated ones as skilled or not."""
    ratings = np.loadtxt(motion / "football/feet_expert_scores.txt")
    items = []
    with np.load(motion / "football/feet.npz", allow_pickle=False) as trials:
        for row in read_rows(motion / "football/feet_trials.csv"):
            rating = ratings[int(row["sample"]) - 1, int(row["player"]) - 1]
            label = ("skilled" if rating > _SKILLED else "unskilled") if skill else row["action"]
            if rating >= 1 or not skill:
                recording = _worn(
                    trials[row["file"].removesuffix(".npz")].astype(float), _FEET_RATE_HZ, 1
                )
                items.append((recording, _WHOLE, label, row["player"], False))
    return _examples(items)


def wrist(motion: Path) -> Examples:
    paths = sorted((motion / "racket/wrist").glob("*.csv"))
    recordings = [read_recording(path, Layout(acc_unit="g", gyro_unit="deg/s")) for path in paths]
    cutting = Cutting("maxima", _WRIST_WINDOW_S, rest_gate([*map(dispersion, recordings)]))
    return _examples(
        (
            own,
            find_windows(dispersion(own), own.rate_hz, cutting),
            path.stem[3:],
            path.stem[:2],
            False,
        )
        for path, own in zip(paths, recordings, strict=True)
    )
