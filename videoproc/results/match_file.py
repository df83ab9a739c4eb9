"""The TOML file beside a video that names its players."""

from pathlib import Path
from typing import Any

from videoproc.errors import UsageError
from videoproc.play.rules import SYSTEMS
from videoproc.records.play import Match
from videoproc.results.toml_files import read_options

_KINDS: dict[str, tuple[type, ...]] = {
    "near": (str,),
    "far": (str,),
    "points": (int,),
    "title": (str,),
}


def read_match(video: Path) -> Match:
    """Return what `final.mp4.toml`, or else `final.toml`, says of `final.mp4`."""
    names = (name + suffix for name in (video.name, video.stem) for suffix in (".toml", ".TOML"))
    path = next((own for name in names if (own := video.with_name(name)).is_file()), None)
    if path is None:
        return Match()
    given = read_options(path, _KINDS)
    tidy: dict[str, Any] = {
        key: " ".join(value.split()) if isinstance(value, str) else value
        for key, value in given.items()
    }
    match = Match(**{key: value for key, value in tidy.items() if value != ""})
    if match.points not in (None, *SYSTEMS):
        raise UsageError(f"{path}: points is {match.points}, but must be 15 or 21")
    if match.near.casefold() == match.far.casefold():
        raise UsageError(f"{path}: near and far are both {match.near!r}")
    return match
