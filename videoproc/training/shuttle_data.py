"""Patches around moving spots, with the public labels where there are any, else our own path."""

from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from videoproc.records.tracks import SPOTS_KEPT
from videoproc.tracking.cadence import Cadence
from videoproc.tracking.flight import trace_flight
from videoproc.tracking.spots import FRAME_SPREAD, brightest_spots, take_patches
from videoproc.training.sources import Source, court_frames, read_rows

STORED_PX = 44  # leaves room to move and scale a patch
_SPOTS = 34  # the dimmest two give way to random places, as plain backgrounds
_SAME_PX = 11
_OTHER_PX = 22


@dataclass(frozen=True, slots=True)
class SpotVideo:
    """One video's spots."""

    source: Source
    time_s: NDArray[np.float64]  # (frames,)
    patches: NDArray[np.uint8]  # (frames, spots, 3, side, side), mapped from disk
    centres_px: NDArray[np.float64]  # (frames, spots, xy)
    labelled_px: NDArray[np.float64] | None  # (frames, xy); NaN where not visible


def shuttle_labels(table: Path) -> dict[str, dict[int, tuple[float, float]]]:
    """Return, by video and frame, where the shuttle is visible."""
    labels: dict[str, dict[int, tuple[float, float]]] = defaultdict(dict)
    for row in read_rows(table):
        if row["visible"] == "1":
            labels[row["video"]][int(row["frame"])] = float(row["x_px"]), float(row["y_px"])
    return dict(labels)


def spot_video(
    source: Source, labels: dict[int, tuple[float, float]] | None, work: Path
) -> SpotVideo | None:
    """Return a video's spots, cutting them out unless `work` holds them already."""
    pixels, table = (work / f"{source.path.stem}{suffix}" for suffix in (".npy", ".npz"))
    if not table.exists():
        if (found := court_frames(source.path)) is None:
            return None
        frames, rng, cut = list(filter(Cadence().is_fresh, found[1])), np.random.default_rng(0), []
        for before, now, after in zip(
            frames, frames[FRAME_SPREAD:], frames[2 * FRAME_SPREAD :], strict=False
        ):
            lumas = (before.picture.y, now.picture.y, after.picture.y)
            spots = brightest_spots(lumas, _SPOTS - 2)
            places = (
                rng.uniform((0.15, 0), (0.85, 0.9), (_SPOTS - len(spots), 2))
                * now.picture.y.shape[::-1]
            )
            cut.append(
                (
                    *take_patches(lumas, np.r_[spots, places.astype(int)], STORED_PX),
                    now.number,
                    now.time_s,
                )
            )
        patches, centres, numbers, time_s = zip(*cut, strict=True)
        work.mkdir(parents=True, exist_ok=True)
        np.save(pixels, patches)
        np.savez(table, centres=centres, numbers=numbers, time_s=time_s)
    with np.load(table, allow_pickle=False) as stored:
        labelled = (
            np.array([labels.get(n, (np.nan, np.nan)) for n in stored["numbers"]])
            if labels
            else None
        )
        return SpotVideo(
            source, stored["time_s"], np.load(pixels, "r"), stored["centres"], labelled
        )


def traced(video: SpotVideo, scores: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the shuttle's path given the network's output (frames, spots, [dx, dy, logit])."""
    spots = np.dstack([video.centres_px + scores[..., :2], scores[..., 2]])
    best = np.argsort(-spots[..., 2:], axis=1)[:, :SPOTS_KEPT]
    return trace_flight(video.time_s, np.take_along_axis(spots, best, axis=1))


def spot_labels(
    video: SpotVideo, path_px: NDArray
) -> tuple[NDArray[np.bool_], NDArray[np.bool_], NDArray]:
    """Return which spots are the shuttle, which are surely not, and the way to it from each."""
    offsets = path_px[:, None] - video.centres_px
    seen = np.isfinite(path_px[:, 0])
    distance = np.linalg.norm(offsets, axis=2)
    # In a short gap the shuttle is probably among the spots, and near the line that bridges it.
    frames = np.arange(len(seen))
    bridge = np.stack([np.interp(frames, frames[seen], xy) for xy in path_px[seen].T], axis=1)
    near_gap = np.convolve(seen, np.ones(13))[6:-6] > 0
    doubtful = near_gap[:, None] & (np.linalg.norm(bridge[:, None] - video.centres_px, axis=2) < 60)
    # A fast shuttle is a long streak, and a label can be at either end of it, or a frame out.
    streaks = [
        bridge + share * (np.roll(bridge, way, axis=0) - bridge)
        for way in (1, -1)
        for share in (0.33, 0.67, 1)
    ]
    beside = (
        np.linalg.norm(np.array(streaks)[:, :, None] - video.centres_px, axis=3).min(axis=0)
        < _OTHER_PX
    )
    return (
        distance < _SAME_PX,
        np.where(seen[:, None], (distance > _OTHER_PX) & ~beside, ~doubtful),
        offsets,
    )
