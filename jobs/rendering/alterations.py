"""Changes to a clip that should not change its analysis."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
from numpy.typing import NDArray

from rendering.encoding import images_of, write_video

Image = NDArray[np.uint8]


def _moved(image: Image, zoom: float, x_px: float, y_px: float) -> Image:
    height, width = image.shape[:2]
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), 0, zoom)
    matrix[:, 2] += x_px, y_px
    return cv2.warpAffine(image, matrix, (width, height), borderMode=cv2.BORDER_REFLECT)


def _captioned(image: Image, time_s: float) -> Image:
    """Add a ticker, a moving advert above the court, and now and then a caption across it."""
    image, height = image.copy(), len(image)
    for top, speed, words in (
        (height - 36, 170, "Results, news and more. "),
        (height // 9, -260, "o SALE o "),
    ):
        image[top : top + 36] = 50
        left = -round(speed * time_s % 1500)
        cv2.putText(
            image, words * 30, (left, top + 26), cv2.FONT_HERSHEY_SIMPLEX, 0.8, (245,) * 3, 2
        )
    if time_s % 4 > 2:
        cv2.rectangle(image, (330, height - 150), (950, height - 90), (90, 30, 20), cv2.FILLED)
        cv2.putText(
            image, "GAME POINT", (500, height - 105), cv2.FONT_HERSHEY_SIMPLEX, 1.4, (245,) * 3, 3
        )
    return image


@dataclass(frozen=True, slots=True)
class Alteration:
    """What is done to each image, given its time, and the new frame rate."""

    change: Callable[[Image, float], Image] = lambda image, _: image
    rate: int | None = None

    def write(self, source: Path, own_rate: int, target: Path) -> Path:
        rate = self.rate or own_rate
        images = (
            self.change(image, n / rate) for n, image in enumerate(images_of(source, rate=rate))
        )
        return write_video(
            target, images, rate=rate, options={"preset": "superfast", "crf": "21", "g": "75"}
        )


ALTERATIONS = {
    "mirrored": Alteration(lambda image, _: cv2.flip(image, 1)),
    "recoloured": Alteration(
        lambda image, _: cv2.convertScaleAbs(image[..., [1, 2, 0]], alpha=0.9, beta=10)
    ),
    "480p": Alteration(
        lambda image, _: cv2.resize(image, (854, 480), interpolation=cv2.INTER_AREA)
    ),
    "1080p": Alteration(lambda image, _: cv2.resize(image, (1920, 1080))),
    "25fps": Alteration(rate=25),
    "60fps": Alteration(rate=60),
    "panning": Alteration(
        lambda image, t: _moved(image, 1 + 0.03 * np.sin(t / 3), 70 * np.sin(t / 2), 10 * np.sin(t))
    ),
    "shaking": Alteration(
        lambda image, t: _moved(image, 1, 3 * np.sin(17 * t), 3 * np.sin(11 * t))
    ),
    "captioned": Alteration(_captioned),
}
