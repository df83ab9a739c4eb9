"""The play as it was seen, before corrections and the rules have had their say."""

from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from videoproc.records.court import Court
from videoproc.records.results import Analysis, Rally, Shot, Stroke, Video
from videoproc.records.tracks import Looks
from videoproc.records.video import VideoIndex


@dataclass(frozen=True, slots=True)
class Contact:
    """A hit, and what the networks make of it."""

    time_s: float
    side: int
    belief: float
    type_beliefs: NDArray[np.float64]  # in the order of STROKE_TYPES
    backhand_belief: float
    ground_m: NDArray[np.float64]  # (sides, xy) where the players stand
    struck_m: NDArray[np.float64]  # (xyz,) where the shuttle is
    end_beliefs: NDArray[np.float64] | None  # of END_REASONS, if it is not returned
    own_class: tuple[str, float] | None = None  # a user's model's class, and its belief


@dataclass(frozen=True, slots=True)
class Passage:
    """A stretch whose contacts are found, without its skeletons. See `PlayTracks` and `Stretch`."""

    time_s: NDArray[np.float64]
    on_screen: NDArray[np.bool_]
    shuttle: NDArray[np.float64]
    ground_m: NDArray[np.float64]  # (steps, sides, xy)
    floor: NDArray[np.float64]
    paired: NDArray[np.bool_]
    players_seen: NDArray[np.bool_]
    looks: Looks
    contacts: list[Contact]


@dataclass(frozen=True, slots=True)
class Ending:
    """How a rally's last flight ended."""

    beliefs: NDArray[np.float64]  # (sides, reasons): who really hit last, and what came of it
    landing_m: NDArray[np.float64]  # (xy,)
    landing_error_m: float
    speed_m_per_s: float


@dataclass(frozen=True, slots=True)
class Board:
    """A scoreboard's reading. Each pair is (top row, bottom row)."""

    points: tuple[int, int]
    games: tuple[tuple[int, int], ...] = ()  # the finished ones, if it shows them
    server: int | None = None  # the row that it marks


@dataclass(frozen=True, slots=True)
class SeenRally:
    """A rally's rows, with the clues to its winner and score. What the rows say of those holds."""

    rally: Rally
    strokes: tuple[Stroke, ...]
    ending: Ending | None = None
    kit: NDArray[np.float32] | None = None  # see `NO_KIT`
    board: Board | None = None


@dataclass(frozen=True, slots=True)
class Findings:
    """All that the pixels and the sound of one video gave."""

    video: Video
    index: VideoIndex
    content: str  # the file's digest
    shots: tuple[Shot, ...]
    rallies: tuple[SeenRally, ...]
    courts: tuple[tuple[int, Court], ...]  # the surveyed frames that show one
    live: tuple[int, ...] = ()  # see `plan_tracking`

    def court_near(self, time_s: float) -> tuple[int, Court] | None:
        frame = self.index.frame_at(time_s)
        place = bisect_left(self.courts, frame, key=lambda own: own[0])
        near = self.courts[max(0, place - 1) : place + 1]
        return min(near, key=lambda own: abs(own[0] - frame), default=None)


@dataclass(frozen=True, slots=True)
class Match:
    """What a user says of a video. `near` and `far` name the players of its first rally."""

    near: str = "A"
    far: str = "B"
    points: int | None = None
    title: str | None = None


@dataclass(frozen=True, slots=True)
class Correction:
    """One change that a user asks for, to the stroke or rally at a time."""

    place: str  # its file and line, for messages
    time_s: float
    side: str | None
    change: str
    value: str | float | None


@dataclass(frozen=True, slots=True)
class Story:
    """One video's finished rows, with what they were made from."""

    rows: Analysis
    findings: Findings
    match: Match
    corrections: list[Correction]
    types: tuple[str, ...]  # that a stroke can have

    @property
    def title(self) -> str:
        return self.match.title or self.findings.video.video
