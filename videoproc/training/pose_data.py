"""Training crops for the pose network, with their heat maps and part affinity fields."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from videoproc.records.skeleton import LIMBS, MIRRORED, PELVIS
from videoproc.tracking.pose import CELL, CROP_PX, CROP_PX_PER_M
from videoproc.training.figures import Kit, draw_figure

PATCH_PX = 176
PATCH_PX_PER_M = 36
PATCH_PEOPLE = 4
IGNORED = 255  # in a patch's mask: something moves here that the teacher could not label

_CELLS = CROP_PX // CELL
_CENTRES = (np.arange(_CELLS, dtype=np.float32) + 0.5) * CELL - 0.5


@dataclass(frozen=True, slots=True)
class PosePatches:
    """Model-labelled patches, and skeletons from which to draw more people."""

    pixels: NDArray[np.uint8]  # (patches, side, side, YUV and mask)
    joints: NDArray[np.float32]  # (patches, people, joints, xy); the first person's mask is 1
    skeletons_m: NDArray[np.float32]  # (skeletons, joints, xy) about the pelvis; even ones face us


def _placed(
    patches: PosePatches, item: int, shift: float, rng: np.random.Generator
) -> tuple[NDArray, NDArray, NDArray]:
    """Return one patch turned, scaled, moved and recoloured, with its mask and joints."""
    mirror = rng.random() < 0.5
    scale = CROP_PX_PER_M / PATCH_PX_PER_M * np.exp(rng.normal(0, 0.11))
    axes = cv2.getRotationMatrix2D((0, 0), rng.normal(0, 7), scale)[:, :2]
    axes *= (-1 if mirror else 1, np.exp(rng.normal(0, 0.05)))
    offset = CROP_PX / 2 + rng.uniform(-shift, shift, 2) - axes.sum(axis=1) * PATCH_PX / 2
    matrix, size = np.c_[axes, offset], (CROP_PX, CROP_PX)
    patch = patches.pixels[item]
    yuv = cv2.warpAffine(patch, matrix, size, borderMode=cv2.BORDER_REPLICATE)[..., :3]
    mask = cv2.warpAffine(
        patch, matrix, size, flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REPLICATE
    )[..., 3]
    joints = patches.joints[item] @ axes.T + offset
    turn = rng.uniform(-180, 180) if rng.random() < 0.35 else rng.normal(0, 10)
    colour = np.zeros((3, 4))
    colour[0, 0] = np.exp(rng.normal(0, 0.2))
    colour[1:, 1:3] = cv2.getRotationMatrix2D((0, 0), turn, rng.uniform(0.4, 1.3))[:, :2]
    colour[:, 3] = (100, 128, 128) - colour[:, :3] @ (100, 128, 128) + rng.normal(0, (12, 3, 3))
    return (
        cv2.transform(np.ascontiguousarray(yuv), colour),
        mask,
        joints[:, MIRRORED] if mirror else joints,
    )


def _random_kit(rng: np.random.Generator) -> Kit:
    shirt, shorts, shoes = rng.uniform((20, 80, 80), (235, 176, 190), (3, 3)).tolist()
    skin = rng.uniform((80, 105, 138), (190, 122, 155)).tolist()
    return Kit(shirt, shorts, skin, (rng.uniform(20, 70), 126, 130), shoes)


def _scene(patches: PosePatches, rng: np.random.Generator) -> tuple[NDArray, NDArray, NDArray]:
    """Return a crop in which other players are often pasted or drawn over the real ones."""
    yuv, mask, joints = _placed(patches, int(rng.integers(len(patches.pixels))), 24, rng)
    ignored = mask == IGNORED
    kind = rng.random()
    if kind < 0.35:
        other, other_mask, other_joints = _placed(
            patches, int(rng.integers(len(patches.pixels))), 36, rng
        )
        weight = cv2.blur((other_mask == 1).astype(np.float32), (2, 2))
        yuv = cv2.blendLinear(other, yuv, weight, 1 - weight)
        joints = np.concatenate([joints, other_joints[:1]])
    elif kind < 0.5:
        item = rng.integers(len(patches.skeletons_m))
        metre = CROP_PX_PER_M * np.exp(rng.normal(0, 0.1))
        figure = patches.skeletons_m[item] * metre + rng.uniform(16, CROP_PX - 16, 2)
        large = cv2.resize(yuv, None, fx=2, fy=2, interpolation=cv2.INTER_NEAREST)
        if rng.random() < 0.3:
            large[:], ignored, joints = large[0, 0], ignored & False, joints[:0]
        draw_figure(large, 2 * figure + 0.5, 2 * metre, _random_kit(rng), facing=item % 2 == 0)
        yuv = cv2.resize(large, (CROP_PX, CROP_PX), interpolation=cv2.INTER_AREA)
        joints = np.concatenate([joints, figure[None]])
    if rng.random() < 0.25:
        yuv = cv2.GaussianBlur(yuv, (3, 3), rng.uniform(0.4, 1.0))
    near = (np.abs(joints[:, PELVIS] - CROP_PX / 2) < CROP_PX / 2 + 35).all(axis=1)
    return yuv, ignored, joints[near].astype(np.float32)


def _bumps(joints: NDArray, sigma: float) -> NDArray[np.float32]:
    """Return (..., rows, columns) Gaussians about joints (..., xy); nothing for NaN."""
    profile = np.exp(-0.5 * ((_CENTRES - np.nan_to_num(joints, nan=-999)[..., None]) / sigma) ** 2)
    return profile[..., 1, :, None] * profile[..., 0, None, :]


def _targets(ignored: NDArray, joints: NDArray) -> tuple[NDArray, ...]:
    heat = _bumps(joints, 0.9 * CELL).max(axis=0, initial=0)
    unsure = np.isnan(joints[..., 0]).astype(np.float32)
    around = (_bumps(joints[:, PELVIS], 0.8 * CROP_PX_PER_M) > 0.3).astype(np.float32)
    doubt = np.tensordot(unsure.T, around, 1) + ignored[CELL // 2 :: CELL, CELL // 2 :: CELL]
    heat_weight = ((doubt == 0) | (heat > 0.05)).astype(np.float32)

    start, end = joints[:, LIMBS[:, 0]], joints[:, LIMBS[:, 1]]
    heading = np.nan_to_num(
        (end - start) / (np.linalg.norm(end - start, axis=-1, keepdims=True) + 1)
    )
    on_limb = (
        sum(_bumps(start + share * (end - start), 0.8 * CELL) for share in (0.15, 0.5, 0.85)) > 0.4
    )
    cover = np.asarray(on_limb, dtype=np.float32)
    people = cover.sum(axis=0)
    field = (heading[..., None, None] * cover[:, :, None]).sum(axis=0) / np.maximum(people, 1)[
        :, None
    ]
    field_weight = np.where(people > 0, 1, 0.03 * (doubt[LIMBS].sum(axis=1) == 0))
    return heat, heat_weight, field.reshape(-1, _CELLS, _CELLS), field_weight.repeat(2, axis=0)


def pose_batch(patches: PosePatches, size: int, rng: np.random.Generator) -> list[NDArray]:
    """Return crops, heat maps and their weights, and part affinity fields and their weights."""
    scenes = [_scene(patches, rng) for _ in range(size)]
    targets = zip(*(_targets(ignored, joints) for _, ignored, joints in scenes), strict=True)
    return [
        np.stack([yuv for yuv, _, _ in scenes]),
        *(np.stack(t, dtype=np.float32) for t in targets),
    ]
