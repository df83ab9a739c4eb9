"""The options of a run, and the TOML file that can hold them."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from videoproc.errors import UsageError
from videoproc.results.typed import word

_CHOICES = {"clips": ("highlights", "all", "none"), "device": ("cpu", "cuda")}
_OPTIONS: dict[str, Any] = {
    "paths": list,
    "out": str,
    "clips": str,
    "workers": int,
    "scheduler": str,
    "models": str,
    "device": str,
}
_KIND_NAMES = {list: "a list of paths in quotes", str: "text in quotes", int: "a whole number"}


@dataclass(frozen=True, slots=True)
class Job:
    """What to analyse, where to, and how."""

    paths: Sequence[Path]
    out: Path
    clips: str = "highlights"
    workers: int | None = None
    scheduler: str | None = None
    models: Path | None = None
    device: str = "cpu"

    def __post_init__(self) -> None:
        if not self.paths:
            raise UsageError("name at least one video or folder")
        for name, choices in _CHOICES.items():
            if (given := getattr(self, name)) not in choices:
                raise UsageError(f"{name} is {given!r}, but must be one of {', '.join(choices)}")
        if self.workers is not None and self.workers < 1:
            raise UsageError(f"workers is {self.workers}, but must be 1 or more")
        if self.workers and self.scheduler:
            raise UsageError("give workers or scheduler, not both")


def read_job(path: Path) -> dict[str, Any]:
    """Return a job file's options as arguments of `analyze`; its paths start from its folder."""
    try:
        given = tomllib.loads(path.read_text(encoding="utf-8-sig"))
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}") from error
    except ValueError as error:
        raise UsageError(f"{path}: not a UTF-8 TOML file: {error}") from error
    options: dict[str, Any] = {}
    for key, value in given.items():
        if (name := word(key)) not in _OPTIONS:
            close = get_close_matches(name, _OPTIONS, n=1)
            hint = (
                f"did you mean {close[0]}?" if close else f"the options are {', '.join(_OPTIONS)}"
            )
            raise UsageError(f"{path}: unknown option {key}; {hint}")
        value = [value] if name == "paths" and isinstance(value, str) else value
        if type(value) is not _OPTIONS[name] or (
            name == "paths" and not all(isinstance(v, str) for v in value)
        ):
            raise UsageError(f"{path}: {key} must be {_KIND_NAMES[_OPTIONS[name]]}")
        if name == "paths":
            value = [path.parent / Path(item).expanduser() for item in value]
        elif name in ("out", "models"):
            value = path.parent / Path(str(value)).expanduser()
        options[name] = word(value) if name in _CHOICES else value
    return options
