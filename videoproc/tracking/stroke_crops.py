"""Colour crops of the hitter around each contact, for models that read pixels."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from videoproc.media.frames import read_frames
from videoproc.records.court import Court
from videoproc.records.skeleton import PELVIS, WRISTS, feet
from videoproc.records.tracks import Sightings
from videoproc.records.video import Chunk
from videoproc.tracking.crops import take_crop
from videoproc.tracking.stretches import picture_tracks

_SIDE_PX, _SIDE_M = 48, 3.2
_MOMENTS_S = np.linspace(-0.4, 0.33, 12)


def stroke_crops(
    chunks: Iterable[Chunk], sightings: Sightings, hits: Sequence[tuple[float, int]]
) -> NDArray[np.uint8]:
    """Return (hits, RGB, moments, rows, columns) for hits as (time, side); black if unseen."""
    crops = np.zeros((len(hits), len(_MOMENTS_S), _SIDE_PX, _SIDE_PX, 3), np.uint8)
    wanted = defaultdict(list)
    for tracks in picture_tracks(sightings):
        for place, (time_s, side) in enumerate(hits):
            row, *rows = np.searchsorted(tracks.time_s, time_s + np.r_[0, _MOMENTS_S]).clip(
                0, len(tracks) - 1
            )
            pair = tracks.joints_px[row, side]
            pair = pair[np.isfinite(pair[:, PELVIS, 0])]
            if len(pair) and abs(tracks.time_s[row] - time_s) < 0.2:
                reach_px = np.linalg.norm(pair[:, WRISTS] - tracks.shuttle_px[row], axis=-1).min(
                    axis=1
                )
                joints, court = pair[reach_px.argmin()], Court(tracks.homography[row].astype(float))
                metre = float(court.px_per_m(court.to_m(feet(joints)).clip(-8, 8)))
                for moment, frame in enumerate(tracks.frame[rows].tolist()):
                    wanted[frame].append((place, moment, joints[PELVIS] - (0, 0.4 * metre), metre))
    for chunk in (own for own in chunks if not wanted.keys().isdisjoint(own.frames)):
        for frame in read_frames(chunk):
            for place, moment, centre_px, metre in wanted.pop(frame.number, ()):
                crop = take_crop(
                    frame.picture, centre_px, metre * _SIDE_M / _SIDE_PX, (_SIDE_PX,) * 2
                )
                crops[place, moment] = cv2.cvtColor(crop.yuv[..., [0, 2, 1]], cv2.COLOR_YCrCb2RGB)
    return crops.transpose(0, 4, 1, 2, 3)
