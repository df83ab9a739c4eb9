"""Options as users spell them, in calls and in job files."""

from collections.abc import Iterable
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from videoproc.errors import UsageError
from videoproc.results.exports import FORMATS
from videoproc.results.toml_files import read_options
from videoproc.results.typed import seconds, word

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


def read_job(path: Path) -> dict[str, Any]:
    """Return a job file's options as arguments of `analyze`; its paths start from its folder."""

    def located(text: str) -> Path:
        return path.parent / Path(text.replace("\\", "/")).expanduser()

    options = read_options(path, _KINDS)
    if paths := options.get("paths"):
        options["paths"] = [*map(located, [paths] if isinstance(paths, str) else paths)]
    return options | {name: located(options[name]) for name in ("out", "models") if name in options}


PathLike = str | Path
