"""Colour, skin, edge and texture measures that tell one kind of view from another."""

import cv2
import numpy as np
from numpy.typing import NDArray

from videoproc.media.pictures import to_bgr
from videoproc.records.video import Picture

FEATURES = (
    "floor_share",
    "floor_blocks",
    "floor_left",
    "floor_middle",
    "floor_right",
    "floor_top",
    "floor_bottom",
    "long_shot_rows",
    "floor_brightness",
    "floor_lines",
    "skin_share",
    "largest_skin",
    "edge_ratio",
    "edge_ratio_top",
    "glcm_energy",
    "glcm_contrast",
    "glcm_entropy",
    "glcm_correlation",
)
_SHRINK = 4
_BLOCKS = 16
_GREY_LEVELS = 16


def floor_mask(hsv: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Mark the pixels of the commonest colour in the lower middle, whichever colour that is."""
    rows, columns = hsv.shape[:2]
    middle = hsv[rows * 2 // 5 :, columns * 3 // 11 : columns * 8 // 11]
    counts = cv2.calcHist([middle], [0, 1, 2], None, [18, 4, 4], [0, 180, 0, 256, 0, 256])
    commonest = np.array(np.unravel_index(counts.argmax(), counts.shape)) * (10, 64, 64)
    members = cv2.inRange(middle, commonest, commonest + np.array([9, 63, 63]))
    hue, saturation, value, _ = cv2.mean(middle, members)
    mask = cv2.inRange(hsv, (0, saturation - 45, value - 55), (180, saturation + 45, value + 55))
    if saturation < 50:  # a grey floor has no hue to speak of
        return mask
    near_hue = np.abs((np.arange(256) - hue + 90) % 180 - 90) < 10
    return mask & cv2.LUT(hsv[..., 0], near_hue * np.uint8(255))


def block_map(mask: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """Return which of 16 x 16 blocks are mostly floor, filling the holes that players leave."""
    blocks = (cv2.resize(mask, (_BLOCKS, _BLOCKS), interpolation=cv2.INTER_AREA) > 127).view(
        np.uint8
    )
    filled = [
        cv2.morphologyEx(blocks, cv2.MORPH_CLOSE, np.ones(s, np.uint8)) for s in ((1, 3), (3, 1))
    ]
    return filled[0] | filled[1]


def _texture(grey: NDArray[np.uint8]) -> list[float]:
    from skimage.feature.texture import graycomatrix, graycoprops

    pairs = graycomatrix(
        grey // (256 // _GREY_LEVELS), [1], [0], _GREY_LEVELS, symmetric=True, normed=True
    )
    return [
        graycoprops(pairs, name).item() for name in ("ASM", "contrast", "entropy", "correlation")
    ]


def view_features(picture: Picture) -> NDArray[np.float64]:
    """Return the measures named in `FEATURES`."""
    bgr = to_bgr(picture, _SHRINK)
    hsv, ycrcb = (cv2.cvtColor(bgr, code) for code in (cv2.COLOR_BGR2HSV, cv2.COLOR_BGR2YCrCb))
    grey = np.ascontiguousarray(ycrcb[..., 0])
    floor = floor_mask(hsv)
    blocks = block_map(floor)
    left, middle, right = np.split(blocks, [_BLOCKS * 3 // 11, _BLOCKS - _BLOCKS * 3 // 11], axis=1)
    # A red floor falls in the skin's range of colours.
    skin = cv2.inRange(ycrcb, (50, 133, 77), (255, 177, 127)) & ~floor
    skin_areas = cv2.connectedComponentsWithStats(skin)[2][1:, cv2.CC_STAT_AREA]
    edges = cv2.Canny(grey, 60, 150)
    on_floor = cv2.resize(blocks, grey.shape[::-1], interpolation=cv2.INTER_NEAREST)
    return np.array(
        [
            floor.mean() / 255,
            *(part.mean() for part in (blocks, left, middle, right, middle[:4], middle[-5:])),
            (middle.mean(axis=1) >= 0.75).mean(),
            cv2.mean(grey, floor)[0] / 255,
            cv2.mean(edges, on_floor)[0] / 255,
            np.sqrt(skin_areas.sum() / skin.size),
            np.sqrt(skin_areas.max(initial=0) / skin.size),
            edges.mean() / 255,
            edges[: len(edges) // 2].mean() / 255,
            *_texture(grey),
        ]
    )
