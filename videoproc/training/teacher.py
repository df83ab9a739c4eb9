"""Model-labelled poses to learn from: BlazePose, kept where it agrees with its mirror image."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import openvino
from numpy.typing import NDArray

from videoproc.media.pictures import to_bgr
from videoproc.records.court import Court
from videoproc.records.skeleton import HEAD, JOINTS, MIRRORED, PELVIS, feet, from_sides
from videoproc.records.video import Picture
from videoproc.tracking.crops import take_crop, window
from videoproc.training.pose_data import IGNORED, PATCH_PEOPLE, PATCH_PX, PATCH_PX_PER_M
from videoproc.training.sources import court_frames

_SIDE = 256
_EARS, _SIDED, _CENTRE, _TOP = [7, 8], [11, 12, 13, 14, 15, 16, 23, 24, 25, 26, 27, 28], 33, 34
_MAX_DISAGREEMENT_M = 0.17
_FRAME_STEP = 4


@dataclass(frozen=True, slots=True)
class _Person:
    joints_px: NDArray[np.float32]  # NaN where the teacher is unsure
    region_px: NDArray[np.float64]  # (2, xy): the hips, and the reach above them
    mask: NDArray[np.bool_]
    px_per_m: float


class Teacher:
    """MediaPipe's `pose_landmark_full.tflite`, run by OpenVINO."""

    def __init__(self, path: Path) -> None:
        self._model = openvino.Core().compile_model(path, "CPU", {"INFERENCE_NUM_THREADS": 1})

    def _look(
        self, rgb: NDArray, region: NDArray, mirror: int
    ) -> tuple[NDArray, float, NDArray, NDArray]:
        down = (region[0] - region[1]) * 2.5 / _SIDE
        axes = np.c_[mirror * np.array([down[1], -down[0]]), down]
        to_picture = np.c_[axes, region[0] - axes.sum(axis=1) * _SIDE / 2]
        crop = cv2.warpAffine(rgb, to_picture, (_SIDE, _SIDE), flags=cv2.WARP_INVERSE_MAP | 1)
        out = self._model(crop[None].astype(np.float32) / 255)
        points = out[0].reshape(-1, 5)[:, :2] @ axes.T + to_picture[:, 2]
        return points, out[1].item(), out[2][0, ..., 0], to_picture

    def person(self, rgb: NDArray, region: NDArray, court: Court) -> _Person | None:
        """Return the player near a region, if the teacher is sure of one."""
        points, presence, _, _ = self._look(rgb, region, 1)
        if presence < 0.1:
            return None
        region = points[[_CENTRE, _TOP]]
        points, presence, mask, to_picture = self._look(rgb, region, 1)
        joints = from_sides(points[_EARS], points[_SIDED])
        if presence < 0.5 or not _on_court(court, feet(joints)):
            return None
        other = self._look(rgb, region, -1)[0]
        mirrored = from_sides(other[_EARS], other[_SIDED])[MIRRORED]
        px_per_m = float(court.px_per_m(court.to_m(feet(joints))))
        sure = np.linalg.norm(joints - mirrored, axis=1) < _MAX_DISAGREEMENT_M * px_per_m
        height_m = np.linalg.norm(joints[HEAD] - feet(joints)) / px_per_m
        if sure.sum() < 10 or not sure[PELVIS] or not 0.6 < height_m < 2.1:
            return None
        return _Person(
            np.where(sure[:, None], (joints + mirrored) / 2, np.nan),
            points[[_CENTRE, _TOP]],
            cv2.warpAffine(mask, to_picture, rgb.shape[1::-1]) > 0,
            px_per_m,
        )


def _on_court(court: Court, feet_px: NDArray) -> bool:
    return bool((np.abs(court.to_m(feet_px)) < (3.7, 8.2)).all())


def _moving_regions(moving: NDArray[np.uint8], court: Court) -> Iterator[NDArray[np.float64]]:
    """Yield a first region for each person-sized blob that stands on the court."""
    blobs = cv2.morphologyEx(moving, cv2.MORPH_CLOSE, np.ones((15, 7), np.uint8))
    for left, top, width, height, area in cv2.connectedComponentsWithStats(blobs)[2][1:]:
        ground = np.array([left + width / 2, top + height])
        if area > 300 and _on_court(court, ground):
            metre = float(court.px_per_m(court.to_m(ground)))
            if area > 0.15 * metre**2 and height > 0.7 * metre:
                hips = ground - (0, min(0.5 * height, 0.9 * metre))
                yield np.array([hips, hips - (0, 0.95 * metre)])


def _patch(
    picture: Picture, people: list[_Person], moving: NDArray, centre_px: NDArray, px_per_m: float
) -> tuple[NDArray[np.uint8], NDArray[np.float32]]:
    """Return YUV with a mask of the people and of unlabelled motion, and everyone's joints."""
    crop = take_crop(picture, centre_px, px_per_m / PATCH_PX_PER_M, (PATCH_PX, PATCH_PX))
    known = np.zeros_like(moving)
    for person in people:
        known |= person.mask
    unknown = cv2.erode(
        moving & ~cv2.dilate(known, np.ones((17, 17), np.uint8)), np.ones((4, 4), np.uint8)
    )
    mask = cv2.dilate(unknown, np.ones((19, 19), np.uint8)) * np.uint8(IGNORED)
    joints = np.full((PATCH_PEOPLE, len(JOINTS), 2), np.nan, np.float32)
    for place, person in enumerate(people[:PATCH_PEOPLE]):
        joints[place] = crop.from_picture(person.joints_px)
        mask[person.mask] = place + 1
    box = np.rint([*crop.origin_px, *crop.step_px * PATCH_PX]).astype(int).tolist()
    small = cv2.resize(
        window(mask, *box), (PATCH_PX, PATCH_PX), interpolation=cv2.INTER_NEAREST_EXACT
    )
    return np.dstack([crop.yuv, small]), joints


def label_video(
    teacher: Teacher, path: Path, rng: np.random.Generator
) -> list[tuple[NDArray, NDArray]]:
    """Return patches around the players of one video, and some around nobody in particular."""
    if (found := court_frames(path)) is None:
        return []
    court, frames = found
    samples = [to_bgr(frame.picture) for frame in frames[:: max(1, len(frames) // 15)]]
    background = np.median(samples, axis=0).astype(np.uint8)
    patches = []
    people: list[_Person] = []
    for frame in frames[::_FRAME_STEP]:
        bgr = to_bgr(frame.picture)
        change = np.maximum.reduce(cv2.split(cv2.absdiff(bgr, background)))
        moving = cv2.morphologyEx(
            (change > 28).view(np.uint8), cv2.MORPH_OPEN, np.ones((3, 3), np.uint8)
        )
        rgb = cv2.cvtColor(bgr, cv2.COLOR_BGR2RGB)
        regions = [*_moving_regions(moving, court), *(person.region_px for person in people)]
        people = []

        def is_new(region: NDArray, people: list[_Person] = people) -> bool:
            return all(
                np.linalg.norm(region[0] - p.region_px[0]) > 0.6 * p.px_per_m for p in people
            )

        for region in filter(is_new, regions):
            if (person := teacher.person(rgb, region, court)) and is_new(person.region_px):
                people.append(person)
        for place, person in enumerate(people):
            ordered = people[place:] + people[:place]
            patches.append(
                _patch(frame.picture, ordered, moving, person.region_px[0], person.px_per_m)
            )
        if len(people) >= 2 and rng.random() < 0.4:
            place_m = rng.uniform((-5, -7), (5, 13))
            metre = float(court.px_per_m(place_m))
            centre = np.clip(court.to_px(place_m) - (0, metre), 0, moving.shape[::-1])
            patches.append(_patch(frame.picture, people, moving, centre, metre))
    return patches
