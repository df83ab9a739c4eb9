"""Describing the actions of a recording as rows that a classifier takes."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter1d

from videoproc.errors import UsageError
from videoproc.models.features import as_series, corners, joint_angles_deg, measures, phase_marks
from videoproc.motion.attitude import attitude_deg
from videoproc.records.examples import Recording, as_rows
from videoproc.records.skeleton import JOINTS, LIMBS, from_sides

FACTS = ("duration", "moment of the peak")
_SMOOTHING_S = 0.15
_GATE_SHARE = 0.2
_KINECT = (
    *("hip_centre", "spine", "shoulder_centre", "head"),
    *(
        f"{side}_{joint}"
        for side in ("left", "right")
        for joint in ("shoulder", "elbow", "wrist", "hand")
    ),
    *(
        f"{side}_{joint}"
        for side in ("left", "right")
        for joint in ("hip", "knee", "ankle", "foot")
    ),
)
_KINECT_PARENTS = (0, 1, 2, 2, 4, 5, 6, 2, 8, 9, 10, 0, 12, 13, 14, 0, 16, 17, 18)
_COCO_JOINTS = 17
_SENSOR_CHANNELS = (
    *(f"{kind} {axis}" for kind in ("acceleration", "rate") for axis in "xyz"),
    *("acceleration", "rate", "yaw", "pitch", "roll"),
)


def _angles(joints: NDArray) -> tuple[list[str], NDArray[np.float64]]:
    if joints.shape[1] == _COCO_JOINTS:
        joints = from_sides(joints[:, 3:5], joints[:, 5:])
    if joints.shape[1] not in (len(JOINTS), len(_KINECT)):
        raise UsageError(
            f"it has {joints.shape[1]} joints, not 20 (Kinect), 17 (COCO) or 15 (ours)"
        )
    kinect = joints.shape[1] == len(_KINECT)
    triples = corners(np.c_[_KINECT_PARENTS, 1 : len(_KINECT)] if kinect else LIMBS)
    names = [f"{(_KINECT if kinect else JOINTS)[joint]} angle" for joint in triples[:, 1]]
    return names, joint_angles_deg(joints, triples)


def channels(recording: Recording) -> list[str]:
    names = [f"{sensor} {own}".strip() for sensor in recording.sensors for own in _SENSOR_CHANNELS]
    return [
        *names,
        *recording.pressures,
        *([] if recording.joints is None else _angles(recording.joints[:1])[0]),
    ]


def dispersion(recording: Recording) -> NDArray[np.float64]:
    """Return how much the angular rates, or else the joint angles, change a second.

    A change of pressure counts in proportion to that channel's range.
    """
    parts = [sensor[:, 1] for sensor in recording.sensors.values()]
    parts += [
        own[:, None] / (np.nanmax(np.abs(own)) + 1e-9) for own in recording.pressures.values()
    ]
    if recording.joints is not None:
        parts.append(uniform_filter1d(np.nan_to_num(_angles(recording.joints)[1]), 5, axis=0))
    signals = np.concatenate(parts, axis=1)
    change = np.nansum(np.abs(np.diff(signals, axis=0, prepend=signals[:1])), axis=1)
    return uniform_filter1d(
        change * recording.rate_hz, max(1, round(_SMOOTHING_S * recording.rate_hz))
    )


def rest_gate(dispersions: Sequence[NDArray]) -> float:
    """Return the dispersion below which recordings like these are at rest."""
    rest = np.percentile(np.concatenate(dispersions), 5)
    active = np.median([np.percentile(own, 90) for own in dispersions])
    return float(max(_GATE_SHARE * active, min(1.5 * rest, 2 * _GATE_SHARE * active)))


def action_rows(
    recording: Recording, windows: Sequence[slice], phases: bool = False
) -> NDArray[np.void]:
    """Return a row for each window; with `phases`, its series is aligned on T0 to T4."""
    rate_hz, moving = recording.rate_hz, dispersion(recording)
    others = [*recording.pressures.values()]
    others += [] if recording.joints is None else [_angles(recording.joints)[1]]
    series, measured, facts = [], [], []
    for window in windows:
        parts = []
        for sensor in (np.nan_to_num(own[window]) for own in recording.sensors.values()):
            parts += [
                sensor.reshape(-1, 6),
                np.linalg.norm(sensor, axis=2),
                attitude_deg(sensor, rate_hz),
            ]
        signals, peak = (
            np.column_stack([*parts, *(own[window] for own in others)]),
            int(moving[window].argmax()),
        )
        series.append(as_series(signals, phase_marks(moving[window], peak) if phases else None))
        measured.append(measures(signals, rate_hz))
        facts.append((len(signals) / rate_hz, peak / len(signals)))
    return as_rows(series=np.array(series), measures=np.array(measured), facts=np.array(facts))


def check_channels(recording: Recording, wanted: list[str], whose: str) -> None:
    if (own := channels(recording)) != wanted:
        odd = sorted(set(own) ^ set(wanted))
        raise UsageError(
            f"its channels are not those of {whose}: only one has {', '.join(odd[:3])}"
        )
