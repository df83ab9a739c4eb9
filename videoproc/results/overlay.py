"""The court, skeletons, shuttle and stroke names, drawn on the frames of a clip."""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from videoproc.records.court import LINES_M, project
from videoproc.records.results import Stroke
from videoproc.records.skeleton import HEAD, LIMBS
from videoproc.records.tracks import SIDES, PictureTracks
from videoproc.records.video import PICTURE_SIDE_PX
from videoproc.results.words import type_name

_SIDE_COLOURS = ((60, 170, 255), (255, 200, 70))  # BGR, far and near
_COURT, _SHUTTLE = (255, 90, 230), (60, 255, 255)
_SAME_FRAME_S, _TRAIL_S, _LABEL_S = 0.06, 0.3, 0.8
_FRACTION_BITS = 3


@dataclass(frozen=True, slots=True)
class Overlay:
    """Draws on a BGR image of any size, given its time in the video."""

    tracks: PictureTracks
    strokes: Sequence[Stroke]

    def __call__(self, image: NDArray[np.uint8], time_s: float) -> None:
        tracks, scale = self.tracks, max(image.shape) / PICTURE_SIDE_PX
        row = int(np.searchsorted(tracks.time_s, time_s + 1e-4)) - 1
        if row < 0 or time_s - tracks.time_s[row] > _SAME_FRAME_S:
            return

        def draw(lines_px: NDArray, colour: tuple[int, ...], width_px: float) -> None:
            whole = lines_px[(np.abs(lines_px) < 10 * PICTURE_SIDE_PX).all(axis=(1, 2))]
            points = [*np.rint(whole * scale * 2**_FRACTION_BITS).astype(np.int32)]
            width = max(1, round(width_px * scale))
            cv2.polylines(image, points, False, colour, width, cv2.LINE_AA, _FRACTION_BITS)

        draw(project(tracks.homography[row], LINES_M), _COURT, 1.5)
        for pair, colour in zip(tracks.joints_px[row], _SIDE_COLOURS, strict=True):
            draw(pair[:, LIMBS].reshape(-1, 2, 2), colour, 2)
        trail = tracks.shuttle_px[np.searchsorted(tracks.time_s, time_s - _TRAIL_S) : row + 1]
        draw(np.stack([trail[:-1], trail[1:]], axis=1), _SHUTTLE, 2)
        ring = 8 * np.exp(2j * np.pi * np.linspace(0, 1, 13))
        draw((tracks.shuttle_px[row] + np.c_[ring.real, ring.imag])[None], _SHUTTLE, 1.5)

        for stroke in self.strokes:
            if stroke.time_s is not None and -0.001 < time_s - stroke.time_s < _LABEL_S:
                side = SIDES.index(stroke.side)
                heads = tracks.joints_px[row, side, :, HEAD]
                x, y = next(iter(heads[np.isfinite(heads[:, 0])]), (40, 240)) + np.array([28, -8])
                font = (cv2.FONT_HERSHEY_SIMPLEX, 0.7 * scale)
                (width, height), _ = cv2.getTextSize(type_name(stroke), *font, 1)
                left, bottom, pad = round(x * scale), round(y * scale), round(6 * scale)
                corners = (left - pad, bottom - height - pad), (left + width + pad, bottom + pad)
                cv2.rectangle(image, *corners, _SIDE_COLOURS[side], cv2.FILLED)
                cv2.putText(
                    image, type_name(stroke), (left, bottom), *font, (0, 0, 0), 1, cv2.LINE_AA
                )
