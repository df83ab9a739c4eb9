"""Each stage's results in `OUT/.cache`, under keys made of all that they depend on."""

import hashlib
import io
import json
import shutil
from collections.abc import Callable
from dataclasses import dataclass, fields, is_dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar
from zipfile import BadZipFile

import numpy as np

from videoproc.records.court import Court
from videoproc.records.results import Analysis, Rally, Shot, Stroke, Video
from videoproc.records.tracks import FrameChanges, Sample, Sightings
from videoproc.results.files import write_bytes

Result = TypeVar("Result")

# An entry is JSON and plain arrays, and can build nothing but these: never a pickle.
_RECORDS = {
    kind.__name__: kind
    for kind in (Analysis, Court, FrameChanges, Rally, Sample, Shot, Sightings, Stroke, Video)
}


def key_of(*parts: object) -> str:
    return hashlib.sha256(ascii(parts).encode()).hexdigest()[:24]


@cache
def code_key() -> str:
    """Return a key that differs between any two versions of the program."""
    sources = sorted(Path(__file__).parent.parent.rglob("*.py"), key=Path.as_posix)
    return key_of(*(path.read_text(encoding="utf-8") for path in sources))


def content_key(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True, slots=True)
class Entry:
    """The place of one cached result. Sequences come back as tuples."""

    path: Path

    def store(self, value: object) -> None:
        arrays: list[np.ndarray] = []

        def plain(part: Any) -> object:
            if is_dataclass(part):
                return {type(part).__name__: [getattr(part, field.name) for field in fields(part)]}
            if isinstance(part, np.generic):
                return part.item()
            arrays.append(part)
            return {"array": len(arrays) - 1}

        tree = np.frombuffer(json.dumps(value, default=plain).encode(), np.uint8)
        np.savez(content := io.BytesIO(), *arrays, tree=tree, allow_pickle=False)
        write_bytes(self.path, content.getvalue())

    def load(self) -> Any:
        """Return what was stored; None if nothing was, or it is damaged."""

        def built(part: Any) -> Any:
            if isinstance(part, dict):
                ((kind, value),) = part.items()
                if kind == "array":
                    return stored[f"arr_{value}"]
                names = (field.name for field in fields(_RECORDS[kind]))
                return _RECORDS[kind](**dict(zip(names, built(value), strict=True)))
            return tuple(map(built, part)) if isinstance(part, list) else part

        try:
            with self.path.open("rb") as file, np.load(file, allow_pickle=False) as stored:
                return built(json.loads(stored["tree"].tobytes()))
        except (OSError, EOFError, BadZipFile, ValueError, KeyError, TypeError):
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
        return Entry(self.folder / "outcome.npz")

    def stage(self, stage: str, *depends_on: object) -> Path:
        """Return the folder for a stage's entries, and drop its entries for anything else."""
        current = self.folder / f"{stage}-{key_of(code_key(), *depends_on)}"
        for old in set(self.folder.glob(f"{stage}-*")) - {current}:
            shutil.rmtree(old, ignore_errors=True)
        return current
