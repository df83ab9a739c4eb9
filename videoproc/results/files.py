"""Putting files into the output folder without ever leaving one half written."""

import json
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from videoproc.errors import UsageError

FORMAT_VERSION = 1
MARKER = "videoproc.json"
WRITTEN = ".written.json"  # in each video's folder, from before its first clip


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yield a place to write, which takes the place of `path` only once it is complete."""
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}.partial")
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    with replacing(path) as partial:
        partial.write_bytes(content)


def mark_output(out: Path) -> None:
    """Mark a folder as ours, with the version of the tables' format."""
    tables = [out / name for name in ("strokes.csv", "rallies.csv", "videos.csv")]
    if not (out / MARKER).exists() and (table := next(filter(Path.exists, tables), None)):
        raise UsageError(f"{table}: videoproc did not write this, and would replace it")
    write_bytes(out / MARKER, json.dumps({"format_version": FORMAT_VERSION}).encode())


def stamp(path: Path, *, strict: bool = False) -> str | None:
    """Return a text that changes when a file does; if `strict`, even if its date is put back."""
    if not path.is_file():
        return None
    status = path.stat()
    return (
        f"{status.st_size} {status.st_mtime_ns}" + f" {status.st_ctime_ns} {status.st_ino}" * strict
    )


def drop_stale(folder: Path, kind: str, current: list[Path]) -> None:
    """Remove files of one kind that an earlier run wrote and this one did not, unless edited."""
    record = folder / WRITTEN
    written = json.loads(record.read_bytes()) if record.exists() else {}
    stamps = {path.relative_to(folder).as_posix(): stamp(path) for path in current}
    for name, was in written.get(kind, {}).items():
        if name not in stamps and was and stamp(folder / name) == was:
            (folder / name).unlink()
    write_bytes(record, json.dumps(written | {kind: stamps}).encode())
