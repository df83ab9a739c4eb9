"""Shuttle and pose tracks, frame by frame, in the pixels of the upright source."""

import json
from collections.abc import Callable, Iterable
from contextlib import AbstractContextManager
from itertools import chain
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np

from videoproc.records.court import project
from videoproc.records.play import Story
from videoproc.records.skeleton import JOINTS, PELVIS, feet
from videoproc.records.tracks import SIDES, Sightings
from videoproc.records.video import PICTURE_SIDE_PX
from videoproc.tracking.stretches import picture_tracks

Placing = Callable[[str], AbstractContextManager[Path]]

_ARM, _LEG = ("shoulder", "elbow", "wrist"), ("hip", "knee", "ankle")
# The first 15 points of OpenPose's BODY_25. Our head, between the ears, stands for its nose.
_BODY_25 = [
    JOINTS.index(name)
    for name in (
        *("head", "neck"),
        *(f"{side}_{joint}" for side in ("right", "left") for joint in _ARM),
        "pelvis",
        *(f"{side}_{joint}" for side in ("right", "left") for joint in _LEG),
    )
]


def _scale(story: Story) -> float:
    return max(story.findings.index.size) / PICTURE_SIDE_PX


def parquet(story: Story, parts: Iterable[Sightings], placing: Placing) -> None:
    import pyarrow
    from pyarrow.parquet import ParquetWriter

    clock = [("frame", "int64"), ("time_s", "float64")]
    places = ["x_m", "y_m", *(f"{joint}_{xy}_px" for joint in JOINTS for xy in "xy")]
    player = [("side", "string"), ("member", "int8"), ("observed", "bool")]
    flight = pyarrow.schema([*clock, ("x_px", "float32"), ("y_px", "float32")])
    bodies = pyarrow.schema([*clock, *player, *((name, "float32") for name in places)])
    with (
        placing("shuttle.parquet") as shuttle_path,
        placing("poses.parquet") as poses_path,
        shuttle_path.open("wb") as shuttle_file,
        poses_path.open("wb") as poses_file,
        ParquetWriter(shuttle_file, flight) as shuttle,
        ParquetWriter(poses_file, bodies) as poses,
    ):
        for tracks in chain.from_iterable(map(picture_tracks, parts)):
            seen = tracks[np.isfinite(tracks.shuttle_px[:, 0])]
            columns = [seen.frame, seen.time_s, *(seen.shuttle_px.T * _scale(story))]
            shuttle.write_table(pyarrow.table(columns, schema=flight))
            at = row, side, member = np.nonzero(np.isfinite(tracks.joints_px[..., PELVIS, 0]))
            joints_px = tracks.joints_px[at]
            ground_m = project(np.linalg.inv(tracks.homography[row]), feet(joints_px))
            values = np.c_[ground_m, joints_px.reshape(-1, 2 * len(JOINTS)) * _scale(story)]
            who = [np.array(SIDES)[side], member, tracks.posed[at][:, PELVIS]]
            columns = [tracks.frame[row], tracks.time_s[row], *who, *values.T.astype(np.float32)]
            poses.write_table(pyarrow.table(columns, schema=bodies))


def openpose(story: Story, parts: Iterable[Sightings], placing: Placing) -> None:
    with placing("openpose.zip") as path, ZipFile(path, "w") as archive:
        for tracks in chain.from_iterable(map(picture_tracks, parts)):
            points = np.zeros((len(tracks), 4, 25, 3))
            known = points[:, :, : len(_BODY_25)]
            known[..., :2] = tracks.joints_px[..., _BODY_25, :].reshape(
                len(tracks), 4, -1, 2
            ) * _scale(story)
            known[..., 2] = np.where(tracks.posed[..., _BODY_25], 1, 0.5).reshape(
                len(tracks), 4, -1
            )
            for frame, people in zip(tracks.frame.tolist(), points.round(1), strict=True):
                listed = [
                    {"person_id": [place], "pose_keypoints_2d": person.ravel().tolist()}
                    for place, person in enumerate(people)
                    if np.isfinite(person).all()
                ]
                text = json.dumps({"version": 1.3, "people": listed})
                archive.writestr(ZipInfo(f"frame_{frame:012}_keypoints.json"), text, ZIP_DEFLATED)
