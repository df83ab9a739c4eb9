"""What an analysis found. The fields are the columns of the tables; None means unknown."""

from dataclasses import dataclass, replace

STROKE_TYPES = (
    "short_serve",
    "long_serve",
    "net_shot",
    "block",
    "lift",
    "clear",
    "drive",
    "drop",
    "smash",
    "push",
)
SERVES = STROKE_TYPES[:2]
END_REASONS = ("winner", "out", "net")


@dataclass(frozen=True, slots=True, kw_only=True)
class Stroke:
    """One contact of racket and shuttle."""

    video: str
    rally: int
    stroke: int
    time_s: float | None = None
    frame: int | None = None
    side: str
    player: str | None = None
    type: str | None = None
    confidence: float | None = None
    observed: bool
    backhand: bool | None = None
    hitter_x_m: float | None = None
    hitter_y_m: float | None = None
    opponent_x_m: float | None = None
    opponent_y_m: float | None = None
    landing_x_m: float | None = None
    landing_y_m: float | None = None
    direction: str | None = None
    speed_kmh: float | None = None
    outcome: str | None = None
    contact_x_m: float | None = None
    contact_y_m: float | None = None
    contact_height_m: float | None = None
    label: str | None = None
    clip: str | None = None
    corrected: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Rally:
    """The play from one serve until the shuttle is down."""

    video: str
    rally: int
    game: int | None = None
    start_s: float
    end_s: float
    strokes: int
    sequence: str | None = None
    format: str
    server_side: str | None = None
    server: str | None = None
    near_player: str | None = None
    winner_side: str | None = None
    winner: str | None = None
    winner_source: str | None = None
    end_reason: str | None = None
    score_a_before: int | None = None
    score_b_before: int | None = None
    replay_start_s: float | None = None
    replay_end_s: float | None = None
    highlight_rank: int | None = None
    highlight_reason: str | None = None
    clip: str | None = None
    review: str | None = None
    pressure: str | None = None
    near_run_m: float | None = None
    far_run_m: float | None = None
    crowd_db: float | None = None
    keyframe: str | None = None
    clip_start_s: float | None = None
    corrected: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Shot:
    """What one camera shows between two cuts."""

    video: str
    shot: int
    start_s: float
    end_s: float
    first_frame: int
    last_frame: int
    exact: bool
    transition: str | None = None
    view: str | None = None
    keyframe_frame: int
    keyframe: str | None = None
    camera: str | None = None
    pan: float | None = None
    tilt: float | None = None
    zoom: float | None = None


@dataclass(frozen=True, slots=True, kw_only=True)
class Video:
    """How the analysis of one file went."""

    video: str
    status: str
    message: str | None = None
    duration_s: float | None = None
    rallies: int | None = None
    strokes: int | None = None
    player_a: str | None = None
    player_b: str | None = None

    def noting(self, note: str) -> "Video":
        return replace(self, message="; ".join(filter(None, [self.message, note])))


@dataclass(frozen=True, slots=True)
class Analysis:
    """Everything found in one video or in many."""

    videos: tuple[Video, ...] = ()
    rallies: tuple[Rally, ...] = ()
    strokes: tuple[Stroke, ...] = ()
    shots: tuple[Shot, ...] = ()

    def by_rally(self) -> list[tuple[Rally, list[Stroke]]]:
        """Return each rally with its strokes."""
        strokes: dict[tuple[str, int], list[Stroke]] = {
            (r.video, r.rally): [] for r in self.rallies
        }
        for stroke in self.strokes:
            strokes.get((stroke.video, stroke.rally), []).append(stroke)
        return [(rally, strokes[rally.video, rally.rally]) for rally in self.rallies]

    @staticmethod
    def join(parts: "list[Analysis]") -> "Analysis":
        return Analysis(
            tuple(video for part in parts for video in part.videos),
            tuple(rally for part in parts for rally in part.rallies),
            tuple(stroke for part in parts for stroke in part.strokes),
            tuple(shot for part in parts for shot in part.shots),
        )
