"""Text, names and times as people type them."""

import gzip
import io
import re
import zlib
from pathlib import Path

from videoproc.errors import UsageError

_CLOCK = re.compile(r"(?:(?:(\d+):)?(\d+):)?((?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d\d?)?) ?s?")


def word(text: str) -> str:
    """Return a heading or a name from a fixed list in the spelling that we use."""
    return re.sub(r"[\s_-]+", "_", text.strip().lower())


def seconds(text: str) -> float | None:
    """Return a time such as `63,5` or `1:03.5` in seconds; None if it is not one."""
    if not (clock := _CLOCK.fullmatch(text.strip().replace(",", "."))):
        return None
    return sum(
        float(part or 0) * unit for part, unit in zip(clock.groups(), (3600, 60, 1), strict=True)
    )


def text_of(path: Path, errors: str = "strict") -> str:
    try:
        content = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
        return io.TextIOWrapper(io.BytesIO(content), "utf-8-sig", errors).read()
    except (OSError, EOFError, zlib.error) as error:
        raise UsageError(f"{path}: {getattr(error, 'strerror', None) or error}") from error
    except UnicodeDecodeError as error:
        line = error.object[: error.start].count(b"\n") + 1
        raise UsageError(f"{path}, line {line}: not UTF-8 text; save the file as UTF-8") from error
