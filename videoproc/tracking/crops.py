"""Parts of a picture, scaled so that a person is the same size anywhere on the court."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from videoproc.records.video import Picture


@dataclass(frozen=True, slots=True)
class Crop:
    """A window on a picture."""

    yuv: NDArray[np.uint8]  # (height, width, 3)
    origin_px: NDArray[np.float64]  # where the middle of its first pixel is in the picture
    step_px: NDArray[np.float64]  # picture pixels to one of its own, in x and y

    def to_picture(self, xy: NDArray) -> NDArray[np.float64]:
        return self.origin_px + xy * self.step_px

    def from_picture(self, xy_px: NDArray) -> NDArray[np.float64]:
        return (xy_px - self.origin_px) / self.step_px


def window(
    plane: NDArray[np.uint8], left: int, top: int, width: int, height: int
) -> NDArray[np.uint8]:
    """Return a rectangle of a plane, repeating the plane's edge where it sticks out."""
    rows, columns = plane.shape
    if left >= 0 and top >= 0 and left + width <= columns and top + height <= rows:
        return plane[top : top + height, left : left + width]
    centre = (left + (width - 1) / 2, top + (height - 1) / 2)
    return cv2.getRectSubPix(plane, (width, height), centre)


def take_crop(picture: Picture, centre_px: NDArray, step_px: float, size: tuple[int, int]) -> Crop:
    """Return a crop of `size` (width, height) pixels, each about `step_px` of the picture's."""
    half_size = np.maximum(np.rint(np.multiply(size, step_px / 2)), 1).astype(int)
    half_corner = np.rint((centre_px - half_size) / 2).astype(int)
    box = [*half_corner.tolist(), *half_size.tolist()]
    luma = window(picture.y, *(2 * edge for edge in box))
    chroma = [cv2.resize(window(plane, *box), size) for plane in (picture.u, picture.v)]
    # Averaging is quick only by exact halves; the last step is small enough to interpolate.
    while luma.shape[1] > 1.6 * size[0]:
        luma = cv2.resize(
            luma, (luma.shape[1] // 2, luma.shape[0] // 2), interpolation=cv2.INTER_AREA
        )
    yuv = cv2.merge([cv2.resize(luma, size), *chroma])
    step = 2 * half_size / size
    return Crop(yuv, 2 * half_corner + (step - 1) / 2, step)
