"""Where the players and the shuttle are, in pixels and then free of the camera's framing."""

from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from videoproc.records.court import Court, project
from videoproc.records.skeleton import JOINTS, MIRRORED, feet

# The order of every axis that has one entry for each end of the court.
SIDES = ("far", "near")
FAR, NEAR = 0, 1
PLAY_RATE_HZ = 30
SPOTS_KEPT = 4
# A scoreboard's rows 0 to 2 are its columns from the right, each as (top, bottom). Row 3 is the
# number of columns to the left of the points, and the row that is marked as serving.
NO_BOARD = np.full((4, 2), -1, np.int8)
NO_KIT = np.full((2, 2, 3), np.nan, np.float32)  # (sides, [shirt, shorts], YUV)


@dataclass(frozen=True, slots=True)
class Sample:
    """What the survey saw in one frame."""

    frame: int
    time_s: float
    view: str
    court: Court | None
    colours: NDArray[np.float32]
    damaged: bool


def _columns(rows: list[tuple], kinds: list) -> list[NDArray]:
    table = np.array(rows, [(f"f{place}", kind) for place, kind in enumerate(kinds)])
    return [table[f"f{place}"].copy() for place in range(len(kinds))]


@dataclass(frozen=True, slots=True)
class FrameRows:
    """Parallel arrays with a row for each of some frames of a video."""

    frame: NDArray[np.int64]
    time_s: NDArray[np.float64]

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: slice | NDArray) -> Self:
        return type(self)(*(getattr(self, field.name)[rows] for field in fields(self)))

    @classmethod
    def join(cls, parts: list[Self]) -> Self:
        """Join the rows of consecutive chunks. Each gives up its half of an overlap."""
        parts = [part for part in parts if len(part)] or parts[:1]
        seams = [(a.frame[-1] + b.frame[0]) / 2 for a, b in pairwise(parts)]
        bounds = [-np.inf, *seams, np.inf]
        own = [p[(p.frame > bounds[i]) & (p.frame <= bounds[i + 1])] for i, p in enumerate(parts)]
        return cls(
            *(np.concatenate([getattr(p, field.name) for p in own]) for field in fields(cls))
        )


@dataclass(frozen=True, slots=True)
class FrameChanges(FrameRows):
    """How each decoded frame differs from the one before; NaN where that is unknown."""

    change: NDArray[np.float32]  # mean difference of thumbnails, in grey levels
    blend: NDArray[np.float32]  # grey levels a second, if the picture was just now fading evenly
    camera: NDArray[np.float32]  # (frames, [pan, tilt, log zoom]), pan and tilt in picture sides
    damaged: NDArray[np.bool_]  # the decoder patched this frame up, or lost the one before it

    @classmethod
    def of(cls, rows: list[tuple]) -> Self:
        """Return rows of (frame, time_s, change, blend, camera, damaged) as arrays."""
        return cls(
            *_columns(
                rows, [np.int64, np.float64, np.float32, np.float32, (np.float32, 3), np.bool_]
            )
        )


@dataclass(frozen=True, slots=True)
class Sightings(FrameRows):
    """What was seen in each tracked frame that shows the court."""

    homography: NDArray[np.float32]  # (frames, 3, 3) metres to pixels
    spots: NDArray[np.float32]  # (frames, kept, [x, y, logit]) that may be the shuttle
    joints_px: NDArray[np.float32]  # (frames, sides, 2 players, joints, xy); NaN where not seen
    kit: NDArray[np.float32]  # (frames, *NO_KIT.shape)
    board: NDArray[np.int8]  # (frames, *NO_BOARD.shape)

    @classmethod
    def of(cls, rows: list[tuple]) -> Self:
        """Return rows of (frame, time_s, homography, spots, joints_px, kit, board) as arrays."""
        shapes = [(3, 3), (SPOTS_KEPT, 3), (2, 2, len(JOINTS), 2), NO_KIT.shape]
        kinds = [np.int64, np.float64, *((np.float32, shape) for shape in shapes)]
        return cls(*_columns(rows, [*kinds, (np.int8, NO_BOARD.shape)]))


@dataclass(frozen=True, slots=True)
class Looks(FrameRows):
    """The few sightings in which the kit or the scoreboard was looked at."""

    kit: NDArray[np.float32]
    board: NDArray[np.int8]


@dataclass(frozen=True, slots=True)
class PictureTracks(FrameRows):
    """The shuttle's path and whole skeletons in each tracked frame, in the picture's pixels."""

    homography: NDArray[np.float32]
    shuttle_px: NDArray[np.float32]  # (frames, xy)
    joints_px: NDArray[np.float64]  # (frames, sides, 2 players, joints, xy)
    posed: NDArray[np.bool_]  # (frames, sides, 2 players, joints) seen here, and not filled in


@dataclass(frozen=True, slots=True)
class PlayTracks:
    """One stretch of the court view at `PLAY_RATE_HZ`, with one player a side.

    Places are in view units: the picture, with its origin moved to the centre of the court, y
    turned upward, and scaled so that one unit is a metre at the net. NaN means not seen.
    """

    time_s: NDArray[np.float64]  # (steps,)
    on_screen: NDArray[np.bool_]  # (steps,) false while another camera is shown
    shuttle: NDArray[np.float64]  # (steps, xy)
    joints: NDArray[np.float64]  # (steps, sides, joints, xy)
    floor: NDArray[np.float64]  # (3, 3) from court metres to view units

    def mirrored(self) -> Self:
        """Return the play as a mirror would show it."""
        flip = np.array([-1, 1, 1])
        joints, floor = self.joints[:, :, MIRRORED] * flip[:2], flip[:, None] * self.floor * flip
        return replace(self, shuttle=self.shuttle * flip[:2], joints=joints, floor=floor)

    def ground_m(self, steps: slice = slice(None)) -> NDArray[np.float64]:
        """Return where each player stands: (steps, sides, xy)."""
        return floor_m(self.floor, feet(self.joints[steps]))


@dataclass(frozen=True, slots=True)
class Stretch:
    """The court view, for as long as it is broken by no more than inserts."""

    tracks: PlayTracks
    paired: NDArray[np.bool_]  # (steps,) there are two players at each end
    players_seen: NDArray[np.bool_]  # (steps,) there is someone at each end
    looks: Looks


# An ankle is this far above the floor, which from a low camera is far behind the shoe.
ANKLE_HEIGHT_M = 0.09


def unit_per_m(floor: NDArray, ground_m: NDArray) -> NDArray[np.float64]:
    """Return how many view units a metre takes up at these places on the floor."""
    return 1 / np.maximum(ground_m @ floor[2, :2] + 1, 0.2)


def floor_m(floor: NDArray, ankles: NDArray) -> NDArray[np.float64]:
    """Return the places on the court below ankles given in view units."""
    sole = ankles - (0, ANKLE_HEIGHT_M)
    horizon = floor[1, 1] / max(floor[2, 1], 1e-6)
    sole[..., 1] = np.minimum(sole[..., 1], 0.7 * horizon)
    return np.clip(project(np.linalg.inv(floor), sole), (-6, -10), (6, 10))


def view_transforms(homography: NDArray) -> NDArray[np.float64]:
    """Return maps (..., 3, 3) from pixels to view units, given maps from metres to pixels."""
    centre, left, right = (project(homography, xy) for xy in ((0, 0), (-0.5, 0), (0.5, 0)))
    scale = 1 / np.linalg.norm(right - left, axis=-1)
    zero = np.zeros_like(scale)
    entries = [
        scale,
        zero,
        -scale * centre[..., 0],
        zero,
        -scale,
        scale * centre[..., 1],
        zero,
        zero,
        zero + 1,
    ]
    return np.stack(entries, axis=-1).reshape(homography.shape)


def fill_gaps(
    at: NDArray, times: NDArray, values: NDArray, max_gap: float = np.inf
) -> NDArray[np.float64]:
    """Read values (times, ...) at other times, bridging NaN in gaps up to `max_gap` long."""
    columns = values.reshape(len(times), -1)
    known = np.isfinite(columns)
    rows = np.arange(len(times))[:, None]
    last_known = np.maximum.accumulate(np.where(known, rows, -1))
    next_known = np.minimum.accumulate(np.where(known, rows, len(times))[::-1])[::-1]
    before = last_known[np.clip(np.searchsorted(times, at + 1e-9, side="right") - 1, 0, None)]
    after = next_known[np.clip(np.searchsorted(times, at - 1e-9), None, len(times) - 1)]
    # Past either end the nearest value is held, for half as long as a gap may be.
    before, after = (
        np.where(before < 0, after, before),
        np.where(after == len(times), before, after),
    )
    before, after = np.minimum(before, len(times) - 1), np.maximum(after, 0)
    span, since = times[after] - times[before], at[:, None] - times[before]
    column = np.arange(columns.shape[1])
    start, end = columns[before, column], columns[after, column]
    read = start + (end - start) * np.clip(since / np.maximum(span, 1e-9), 0, 1)
    read[np.where(span > 0, span, 2 * np.abs(since)) > max_gap] = np.nan
    return read.reshape(len(at), *values.shape[1:])
