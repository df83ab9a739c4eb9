"""A video's structure and its decoded pictures."""

from dataclasses import dataclass
from itertools import groupby, pairwise
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

# Every picture is analysed upright, with square pixels and this many of them along its longer
# side, so a threshold in `_px` means the same for any source.
PICTURE_SIDE_PX = 1280

_MIN_CHUNK_S, _CHUNK_S = 3.0, 20.0
_OVERLAP_S = 0.45

# Of recordings put end to end: each one's first byte, and the seconds to add to its timestamps.
Joins = tuple[tuple[int, float], ...]


@dataclass(frozen=True, slots=True)
class Picture:
    """Video-range YUV 4:2:0 planes. They may be the decoder's own memory: never write to them."""

    y: NDArray[np.uint8]  # (height, width)
    u: NDArray[np.uint8]  # (height / 2, width / 2)
    v: NDArray[np.uint8]


@dataclass(frozen=True, slots=True)
class PointPairs:
    """Where points of one picture were in an earlier one."""

    before_px: NDArray[np.float32]  # (points, 2)
    after_px: NDArray[np.float32]


@dataclass(frozen=True, slots=True)
class Frame:
    """A picture and its place in the video."""

    number: int
    time_s: float
    picture: Picture
    damaged: bool = False  # the decoder patched it up, or lost the frame before it
    anchor: bool = False  # later motion vectors point back to this frame
    vectors: PointPairs | None = None  # from the previous anchor to here


@dataclass(frozen=True, slots=True)
class Chunk:
    """Consecutive frames, and the keyframe from which they can be decoded."""

    path: Path
    seek: int | None  # a timestamp, or a byte if there are joins; None for the first keyframe
    key_pts: int
    first_frame: int
    pts: NDArray[np.int64]  # (frames,)
    time_s: NDArray[np.float64]  # (frames,)
    joins: Joins

    @property
    def frames(self) -> range:
        return range(self.first_frame, self.first_frame + len(self.pts))


@dataclass(frozen=True, slots=True)
class VideoIndex:
    """Every frame's timestamp and every GOP's start, known without decoding."""

    path: Path
    pts: NDArray[np.int64]  # (frames,) in display order
    time_s: NDArray[np.float64]  # (frames + 1,) ends with the time at which the video ends
    key_pts: NDArray[np.int64]  # (GOPs,)
    key_seek: NDArray[np.int64]  # (GOPs,) see `Chunk.seek`
    key_frame: NDArray[np.int64]  # (GOPs,) the first frame shown of each GOP
    cut_short_s: float  # how much earlier the file ends than its header says
    lost_start_s: float = 0  # how much later it begins than its own index says
    damaged: tuple[int, ...] = ()  # the frames whose packets are plainly broken
    joins: Joins = ()
    size: tuple[float, float] = (0, 0)  # in square pixels, before any rotation
    browser_start_s: float | None = None  # the first picture's time, if browsers play the file

    @property
    def rate_hz(self) -> float:
        """The usual number of frames a second, whatever gaps there are."""
        lengths_s = np.diff(self.time_s)
        return float(1 / lengths_s[lengths_s < 1.6 * np.median(lengths_s)].mean())

    @property
    def frame_count(self) -> int:
        return len(self.pts)

    @property
    def duration_s(self) -> float:
        return float(self.time_s[-1])

    def frame_at(self, time_s: float) -> int:
        """Return the frame that a player shows at this time."""
        shown = np.searchsorted(self.time_s, time_s + 1e-6, side="right") - 1
        return int(np.clip(shown, 0, self.frame_count - 1))

    def frame_nearest(self, time_s: float) -> int:
        """Return the frame whose own time is nearest."""
        frame = self.frame_at(time_s)
        later = frame + 1 < self.frame_count and time_s > self.time_s[frame : frame + 2].mean()
        return frame + bool(later)

    def chunk(self, start: int = 0, stop: int | None = None) -> Chunk:
        """Return frames `start` to `stop - 1` as a job that needs nothing else of the index."""
        stop = self.frame_count if stop is None else min(stop, self.frame_count)
        gop = int(np.searchsorted(self.key_frame, start, side="right")) - 1
        return Chunk(
            path=self.path,
            seek=int(self.key_seek[gop]) if gop else None,
            key_pts=int(self.key_pts[gop]),
            first_frame=int(start),
            pts=self.pts[start:stop],
            time_s=self.time_s[start:stop],
            joins=self.joins,
        )

    def split(self, start: int, stop: int) -> list[Chunk]:
        """Return frames `start` to `stop - 1` in chunks that each overlap the next a little.

        All but the first begin at keyframes, so a long GOP is decoded once.
        """
        # A short video still gives two workers something each.
        bounds, length_s = [start], min(_CHUNK_S, max(_MIN_CHUNK_S, 0.45 * self.duration_s))
        while self.time_s[stop] - (begun_s := self.time_s[bounds[-1]]) > 1.3 * length_s:
            gop = np.searchsorted(self.key_frame, self.frame_at(begun_s + length_s))
            gop = max(gop, np.searchsorted(self.key_frame, bounds[-1], side="right"))
            if gop == len(self.key_frame) or self.key_frame[gop] >= stop:
                break
            bounds.append(int(self.key_frame[gop]))
        return [
            self.chunk(first, max(self.frame_at(self.time_s[last] + _OVERLAP_S) + 1, last + 2))
            for first, last in pairwise([*bounds, stop])
        ]

    def batches(self, frames: list[int], size: int) -> list[tuple[list[Chunk], list[int]]]:
        """Share frames out, about `size` at a time, with the least that must be decoded for them.

        A GOP is never shared out, or each batch would decode it from its start.
        """
        batches: list[tuple[list[Chunk], list[int]]] = []
        by_gop = groupby(sorted(frames), lambda f: np.searchsorted(self.key_frame, f, side="right"))
        for group in (list(own) for _, own in by_gop):
            if not batches or len(batches[-1][1]) >= size:
                batches.append(([], []))
            batches[-1][0].append(self.chunk(group[0], group[-1] + 1))
            batches[-1][1].extend(group)
        return batches
