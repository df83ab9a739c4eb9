"""A video's results in other programs' formats. A module is imported only when it is asked for."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

# Each format's module, which has a function of the format's name. These take a `Story` and yield
# the names and contents of files.
FROM_ROWS = {
    "shuttleset": "shuttleset",
    "sportscode": "coaching",
    "dartfish": "coaching",
    "srt": "subtitles",
    "vtt": "subtitles",
    "otio": "timelines",
    "edl": "timelines",
}
# These take a `Story`, its `Sightings` in parts, and a function that gives a named file's place.
FROM_TRACKS = {"parquet": "tracks", "openpose": "tracks", "technique": "technique"}
FORMATS = FROM_ROWS | FROM_TRACKS


def exporter(name: str) -> Callable[..., Any]:
    return getattr(import_module(f"{__name__}.{FORMATS[name]}"), name)
