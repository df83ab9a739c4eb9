"""Drawing a jointed player, for synthetic training pictures and the rendered sample."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from videoproc.records.skeleton import ANKLES, ELBOWS, HEAD, HIPS, KNEES, NECK, SHOULDERS, WRISTS

Colour = Sequence[float]
_SUBPIXEL_BITS = 3


@dataclass(frozen=True, slots=True)
class Kit:
    """A player's colours, in the colour space of the image drawn on."""

    shirt: Colour
    shorts: Colour
    skin: Colour
    hair: Colour
    shoes: Colour


def draw_stroke(
    image: NDArray[np.uint8], points_px: NDArray, width_px: float, colour: Colour
) -> None:
    """Draw a smooth, round-ended line through the points."""
    fixed = np.rint(np.asarray(points_px) * (1 << _SUBPIXEL_BITS)).astype(np.int32)
    cv2.polylines(
        image, [fixed], False, colour, max(1, round(width_px)), cv2.LINE_AA, _SUBPIXEL_BITS
    )


def draw_figure(
    image: NDArray[np.uint8], joints_px: NDArray, px_per_m: float, kit: Kit, *, facing: bool
) -> None:
    """Draw a player, who faces the camera or has their back to it."""

    def limb(
        start: NDArray, end: NDArray, width_m: float, colour: Colour, share: float = 1
    ) -> None:
        draw_stroke(
            image, np.array([start, start + share * (end - start)]), width_m * px_per_m, colour
        )

    for hip, knee, ankle in zip(joints_px[HIPS], joints_px[KNEES], joints_px[ANKLES], strict=True):
        limb(knee, ankle, 0.09, kit.skin)
        limb(hip, knee, 0.12, kit.skin)
        limb(hip, knee, 0.16, kit.shorts, 0.55)
        limb(ankle, ankle + np.array([0, 0.05 * px_per_m]), 0.1, kit.shoes)
    trunk = joints_px[[*SHOULDERS, *HIPS[::-1], SHOULDERS[0]]]
    cv2.fillPoly(image, [np.rint(trunk).astype(np.int32)], kit.shirt)
    draw_stroke(image, trunk, 0.1 * px_per_m, kit.shirt)
    for shoulder, elbow, wrist in zip(
        joints_px[SHOULDERS], joints_px[ELBOWS], joints_px[WRISTS], strict=True
    ):
        limb(shoulder, elbow, 0.07, kit.skin)
        limb(elbow, wrist, 0.06, kit.skin)
        limb(shoulder, elbow, 0.1, kit.shirt, 0.45)
    head = joints_px[HEAD]
    limb(head, joints_px[NECK], 0.08, kit.skin, 0.7)
    limb(head, head - np.array([0, 0.04 * px_per_m]), 0.19, kit.hair)
    if facing:
        limb(head, head + np.array([0, 0.04 * px_per_m]), 0.13, kit.skin)
