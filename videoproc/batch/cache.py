"""Each stage's results in `OUT/.cache`, under keys made of all that they depend on."""

import hashlib
import io
import json
import math
import shutil
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile, ZipFile

import numpy as np

from videoproc.records import court, play, results, tracks, video
from videoproc.results.files import write_bytes

Result = TypeVar("Result")

# An entry is JSON and plain arrays, and can build nothing but these: never a pickle.
_RECORDS = {
    kind.__name__: kind
    for module in (court, play, results, tracks, video)
    for kind in vars(module).values()
    if isinstance(kind, type) and is_dataclass(kind)
}


def key_of(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


@cache
def code_key() -> str:
    """Return a key that differs between any two versions of the program."""
    files = sorted(Path(__file__).parent.parent.rglob("*.*"), key=Path.as_posix)
    sources = (path for path in files if path.suffix in (".py", ".html", ".css", ".js"))
    return key_of(*(path.read_text(encoding="utf-8") for path in sources))


def _array(numbers: bytes, kind: str, shape: list[int], start: int) -> np.ndarray:
    # A copy, or one small array would keep all of its entry in memory.
    return np.frombuffer(numbers, kind, math.prod(shape), start).reshape(shape).copy()


@dataclass(frozen=True, slots=True)
class Entry:
    """The place of one cached result. Sequences come back as tuples."""

    path: Path

    def store(self, value: object) -> None:
        numbers = io.BytesIO()

        def plain(part: Any) -> object:
            if is_dataclass(part):
                return {type(part).__name__: [getattr(part, field.name) for field in fields(part)]}
            if isinstance(part, np.generic):
                return part.item()
            if isinstance(part, Path):
                return {"path": str(part)}
            start = numbers.tell()
            numbers.write(part.tobytes() + bytes(-part.nbytes % 8))
            return {"array": [part.dtype.str, part.shape, start]}

        tree = json.dumps(value, default=plain)
        with ZipFile(content := io.BytesIO(), "w") as archive:
            archive.writestr("tree.json", tree)
            archive.writestr("numbers", numbers.getvalue())
        write_bytes(self.path, content.getvalue())

    def load(self) -> Any:
        """Return what was stored; None if nothing was, or it is damaged."""

        def built(part: Any) -> Any:
            if isinstance(part, dict):
                ((kind, value),) = part.items()
                if kind in ("array", "path"):
                    return Path(value) if kind == "path" else _array(stored, *value)
                names = (field.name for field in fields(_RECORDS[kind]))
                return _RECORDS[kind](**dict(zip(names, built(value), strict=True)))
            return tuple(map(built, part)) if isinstance(part, list) else part

        try:
            with ZipFile(self.path) as archive:  # whose checksums find any damage
                stored = archive.read("numbers")
                return built(json.loads(archive.read("tree.json")))
        except (OSError, EOFError, BadZipFile, RuntimeError, ValueError, KeyError, TypeError):
            return None

    def recall(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """Return the stored result, or else call the function and store what it returns."""
        if (result := self.load()) is None:
            self.store(result := function(*arguments))
        return result


@dataclass(frozen=True, slots=True)
class VideoCache:
    """One video's part of the cache."""

    folder: Path

    @staticmethod
    def of(out: Path, name: str) -> "VideoCache":
        return VideoCache(out / ".cache" / key_of(name))

    @property
    def outcome(self) -> Entry:
        return Entry(self.folder / "outcome.zip")

    @property
    def attempts(self) -> Path:
        return self.folder / "attempts"

    def stage(self, stage: str, *depends_on: object) -> Path:
        """Return the folder for a stage's entries, and drop its entries for anything else."""
        current = self.folder / f"{stage}-{key_of(code_key(), *depends_on)}"
        for old in set(self.folder.glob(f"{stage}-*")) - {current}:
            shutil.rmtree(old, ignore_errors=True)
        return current
