"""Where the players and the shuttle are, in pixels and then free of the camera's framing."""

from dataclasses import dataclass, fields, replace
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from videoproc.records.court import Court
from videoproc.records.skeleton import JOINTS, MIRRORED, feet
from videoproc.records.view import FLIP, floor_m, mirrored_floor

# The order of every axis that has one entry for each end of the court.
SIDES = ("far", "near")
FAR, NEAR = 0, 1
PLAY_RATE_HZ = 30
SPOTS_KEPT = 4
# A scoreboard's rows 0 to 2 are its columns from the right, each as (top, bottom). Row 3 is 1 for
# the one of those two that is marked as serving.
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

    Places are in the view units of `records.view`. NaN means not seen.
    """

    time_s: NDArray[np.float64]  # (steps,)
    on_screen: NDArray[np.bool_]  # (steps,) false while another camera is shown
    shuttle: NDArray[np.float64]  # (steps, xy)
    joints: NDArray[np.float64]  # (steps, sides, joints, xy)
    floor: NDArray[np.float64]  # (3, 3) from court metres to view units

    def mirrored(self) -> Self:
        """Return the play as a mirror would show it."""
        joints, floor = self.joints[:, :, MIRRORED] * FLIP, mirrored_floor(self.floor)
        return replace(self, shuttle=self.shuttle * FLIP, joints=joints, floor=floor)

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
