"""The output folder itself: its mark, with the format's version, and its lock."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from videoproc.errors import UsageError
from videoproc.records.results import Rally, Shot, Stroke, Video
from videoproc.results.files import drop_partials, write_bytes
from videoproc.results.folder import Folder

FORMAT_VERSION = 1
MARKER = "videoproc.json"
TABLES = {Stroke: "strokes.csv", Rally: "rallies.csv", Shot: "shots.csv", Video: "videos.csv"}
INDEX = "index.html"
_TOP_FILES = (*(TABLES[kind] for kind in (Stroke, Rally, Video)), INDEX)


def read_marker(out: Path) -> dict[str, Any]:
    """Return what an output folder says of itself; nothing if it is not one."""
    if not (out / MARKER).is_file():
        return {}
    try:
        marker = json.loads((out / MARKER).read_bytes())
        newer = marker["format_version"] > FORMAT_VERSION
    except (ValueError, KeyError, TypeError) as error:
        raise UsageError(f"{out / MARKER}: not as videoproc wrote it") from error
    if newer:
        raise UsageError(f"{out}: written by a newer videoproc; upgrade to use it")
    return dict(marker)


def way_to(path: Path, start: Path) -> str:
    """Return a path from a folder, so that the two can be moved together."""
    path, start = path.resolve(), start.resolve()
    return Path(os.path.relpath(path, start) if path.anchor == start.anchor else path).as_posix()


@contextmanager
def claimed(out: Path, videos: dict[str, Path]) -> Iterator[Folder]:
    """Yield the top of an output folder, marked as ours, while no other run may write to it."""
    from filelock import FileLock, Timeout

    if not read_marker(out) and (theirs := [n for n in _TOP_FILES if (out / n).exists()]):
        raise UsageError(f"{out / theirs[0]}: videoproc did not write this, and would replace it")
    try:
        out.mkdir(parents=True, exist_ok=True)
        held = FileLock(out / ".lock", timeout=1).acquire()
    except Timeout:
        raise UsageError(f"{out}: another videoproc is writing here; wait for it to end") from None
    except OSError as error:
        raise UsageError(f"{out}: cannot write here: {error.strerror}") from error
    with held:
        folder = Folder(out.absolute(), ".written-top")
        drop_partials(out, "*")
        drop_partials(out / folder.notes)
        sources = read_marker(out).get("videos", {}) | {
            n: way_to(p, out) for n, p in videos.items()
        }
        marker = {"format_version": FORMAT_VERSION, "videos": sources}
        write_bytes(out / MARKER, json.dumps(marker, indent=1).encode())
        yield folder
