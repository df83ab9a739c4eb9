"""The errors that videoproc raises on purpose."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


class VideoprocError(Exception):
    """Something that the user can put right; the message says what."""


class UsageError(VideoprocError):
    """A wrong call: a missing path, or a bad option, job file, label table or model folder."""


class VideoError(VideoprocError):
    """One video cannot be read."""


@contextmanager
def naming(path: Path) -> Iterator[None]:
    """Put a file's name before the message of a `UsageError` that lacks it."""
    try:
        yield
    except UsageError as error:
        if str(error).startswith(str(path)):
            raise
        raise UsageError(
            f"{path}{', ' if str(error).startswith('line') else ': '}{error}"
        ) from error
