"""The options of a run, and the TOML file that can hold them."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from videoproc.errors import UsageError
from videoproc.play.highlights import Picks
from videoproc.results.exports import FORMATS
from videoproc.results.typed import read_options, seconds, word

_KINDS: dict[str, tuple[type, ...]] = {
    **dict.fromkeys(("paths", "export"), (list, str)),
    **dict.fromkeys(("out", "clips", "scheduler", "models", "device", "player", "stroke"), (str,)),
    **dict.fromkeys(("workers", "top"), (int,)),
    **dict.fromkeys(("with_replay", "overlay"), (bool,)),
    "length": (str, int, float),
}


def chosen(option: str, given: str, choices: Iterable[str]) -> str:
    """Return one of an option's values in our spelling."""
    if word(given) not in (choices := list(choices)):
        hint = "".join(
            f"; did you mean {own}?" for own in get_close_matches(word(given), choices, 1)
        )
        raise UsageError(f"{option} is {given!r}, but must be one of {', '.join(choices)}{hint}")
    return word(given)


def export_formats(given: str | Iterable[str]) -> tuple[str, ...]:
    names = ",".join([given] if isinstance(given, str) else given).lower().replace("webvtt", "vtt")
    return tuple(
        sorted({chosen("export", name, FORMATS) for name in names.split(",") if name.strip()})
    )


def length_s(given: str | float | None) -> float | None:
    if given is not None and not seconds(str(given)):
        raise UsageError(f"length is {given!r}, but must be a time such as 90 or 1:30")
    return None if given is None else seconds(str(given))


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


def read_job(path: Path) -> dict[str, Any]:
    """Return a job file's options as arguments of `analyze`; its paths start from its folder."""

    def located(text: str) -> Path:
        return path.parent / Path(text.replace("\\", "/")).expanduser()

    options = read_options(path, _KINDS)
    if paths := options.get("paths"):
        options["paths"] = [*map(located, [paths] if isinstance(paths, str) else paths)]
    return options | {name: located(options[name]) for name in ("out", "models") if name in options}
