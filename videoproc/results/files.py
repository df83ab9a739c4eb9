"""Writing a file whole or not at all, and telling whether one has changed."""

import hashlib
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

_PARTIAL = ".videoproc-partial"


@contextmanager
def temporary(path: Path) -> Iterator[Path]:
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{uuid.uuid4().hex}{_PARTIAL}")
    try:
        yield partial
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        partial.unlink(missing_ok=True)


def write_bytes(path: Path, content: bytes) -> None:
    """Write a file whole or not at all."""
    with temporary(path) as partial:
        partial.write_bytes(content)
        partial.replace(path)


def drop_partials(folder: Path, pattern: str = "**/*") -> None:
    """Remove what a run that was killed had begun to write."""
    for path in folder.glob(pattern + _PARTIAL):
        path.unlink(missing_ok=True)


def digest(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def stamp(path: Path) -> tuple[int, ...] | None:
    """Return numbers that change when a file does, even if its date is put back."""
    if not path.is_file():
        return None
    status = path.stat()
    return status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino
