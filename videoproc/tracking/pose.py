"""Skeletons from the pose network's joint heat maps and part affinity fields."""

import cv2
import numpy as np
from numpy.typing import NDArray

from videoproc.models.network import Network
from videoproc.records.skeleton import JOINTS, LIMBS, PELVIS
from videoproc.tracking.crops import Crop

CROP_PX = 96
CROP_PX_PER_M = 30
CELL = 4  # crop pixels to one cell of the network's maps

_MIN_PELVIS_BELIEF = 0.12
_LONGEST_LIMB_M = np.array([0.75, 0.35, 0.35, 0.35, *[0.45] * 4, 0.25, 0.25, *[0.65] * 4])
_ALONG_LIMB = np.array([0.2, 0.5, 0.8], np.float32)
_NEIGHBOURS = np.ones((3, 3), np.uint8)


def _peaks(logits: NDArray[np.float32], count: int) -> tuple[NDArray, NDArray]:
    """Return each map's highest peaks, as complex places in cells and beliefs (maps, count)."""
    maps, rows, columns = logits.shape
    padded = np.full((maps, rows + 2, columns + 2), -12, np.float32)
    padded[:, 1:-1, 1:-1] = logits
    stride, flat = columns + 2, padded.reshape(maps, -1)
    highest = cv2.dilate(padded.reshape(-1, stride), _NEIGHBOURS).reshape(maps, -1)
    heights = np.where(flat >= highest, flat, -99)[:, stride : -stride - 1]
    best, is_peak = np.empty((maps, count), np.intp), np.empty((maps, count), bool)
    for place in range(count):  # for so few, quicker than a partial sort
        top = np.arange(maps), heights.argmax(axis=1)
        best[:, place], is_peak[:, place], heights[top] = top[1] + stride, heights[top] > -12, -100
    around = flat[
        np.arange(maps)[:, None], best + np.array([0, -1, 1, -stride, stride])[:, None, None]
    ]
    log_belief = -np.logaddexp(0, -around)
    # The top of the parabola through a peak and its neighbours, in x and in y.
    low, high = log_belief[1::2], log_belief[2::2]
    shift = np.clip(
        (high - low) / np.maximum(4 * log_belief[0] - 2 * (low + high), 1e-3), -0.5, 0.5
    )
    row, column = np.divmod(best, stride)
    return column - 1 + shift[0] + 1j * (row - 1 + shift[1]), np.exp(log_belief[0]) * is_peak


def _limb_scores(places: NDArray, beliefs: NDArray, fields: NDArray[np.float32]) -> NDArray:
    """Return (crops, limbs, parent peak, child peak): how well the fields join the two."""
    crops, _, rows, columns = fields.shape
    start = places[:, LIMBS[:, 0], :, None]
    limb = places[:, LIMBS[:, 1], None, :] - start
    along = start[..., None] + limb[..., None] * _ALONG_LIMB
    cell = np.clip(np.rint(along.imag), 0, rows - 1) * columns + np.clip(
        np.rint(along.real), 0, columns - 1
    )
    cell = cell.astype(np.intp) + np.arange(0, fields.size, 2 * rows * columns).reshape(
        crops, -1, 1, 1, 1
    )
    field_x, field_y = (
        fields.ravel()[cell + offset].mean(axis=-1) for offset in (0, rows * columns)
    )
    length = np.abs(limb)
    agreement = (field_x * limb.real + field_y * limb.imag) / (length + 0.3)
    excess_m = np.maximum(length * CELL / CROP_PX_PER_M - _LONGEST_LIMB_M[:, None, None], 0)
    return agreement + beliefs[:, LIMBS[:, 1], None, :] - 3 * excess_m


def _group(roots: list[int], scores: list[list[list[float]]]) -> list[list[int]]:
    """Grow a skeleton from each pelvis peak, giving each peak to the limb that wants it most."""
    people = [[root] for root in roots]
    for (parent, child), limb in zip(LIMBS.tolist(), scores, strict=True):
        offers = [
            (score, person, peak)
            for person, own in enumerate(people)
            for peak, score in enumerate(limb[own[parent]])
        ]
        taken = set()
        for _, person, peak in sorted(offers, reverse=True):
            if len(people[person]) == child and peak not in taken:
                people[person].append(peak)
                taken.add(peak)
    return people


def find_skeletons(crops: list[Crop], network: Network, most: int) -> list[NDArray[np.float64]]:
    """Return, for each of some equally large crops, (people, joints, [x, y, belief])."""
    logits, fields = network(np.stack([crop.yuv for crop in crops]))
    flat_places, flat_beliefs = _peaks(logits.reshape(-1, *logits.shape[2:]), most)
    places, beliefs = (
        peaks.reshape(len(crops), len(JOINTS), most) for peaks in (flat_places, flat_beliefs)
    )
    scores = _limb_scores(places, beliefs, fields)
    limbs, joints, found = np.arange(len(LIMBS)), np.arange(len(JOINTS)), []
    for crop, place, belief, score in zip(crops, places, beliefs, scores, strict=True):
        roots = np.flatnonzero(belief[PELVIS] > _MIN_PELVIS_BELIEF).tolist()
        peaks = np.array(_group(roots, score.tolist()), np.intp).reshape(-1, len(JOINTS))
        cells, sure = place[joints, peaks], belief[joints, peaks]
        sure[:, 1:] *= score[limbs, peaks[:, LIMBS[:, 0]], peaks[:, 1:]] > 0
        xy = crop.to_picture((np.stack([cells.real, cells.imag], axis=-1) + 0.5) * CELL - 0.5)
        found.append(np.dstack([xy, sure]))
    return found
