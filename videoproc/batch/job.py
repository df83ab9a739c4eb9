"""What a run is asked to do."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from videoproc.errors import UsageError
from videoproc.play.highlights import Picks


@dataclass(frozen=True, slots=True)
class Wishes:
    """What to write for each video, besides its tables and its report."""

    clips: str = "none"
    picks: Picks = field(default_factory=Picks)
    overlay: bool = False
    export: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Job:
    """What to work on, where to write, and on which cluster."""

    paths: Sequence[Path]
    out: Path
    workers: int | None = None
    scheduler: str | None = None

    def __post_init__(self) -> None:
        if not self.paths:
            raise UsageError("name at least one video or folder")
        if self.workers is not None and self.workers < 1:
            raise UsageError(f"workers is {self.workers}, but must be 1 or more")
        if self.workers and self.scheduler:
            raise UsageError("give workers or scheduler, not both")
