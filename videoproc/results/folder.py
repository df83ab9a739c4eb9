"""Writing into an output folder, but never over a user's work."""

import hashlib
import json
import logging
import os
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import count
from pathlib import Path
from typing import Any

from videoproc.results.files import digest, temporary, write_bytes

WRITTEN = ".written"  # in each video's folder, from before its first clip


def _noted(note: Path) -> dict[str, Any]:
    try:
        return dict(json.loads(note.read_bytes()))
    except (FileNotFoundError, ValueError, TypeError):
        return {}


@dataclass(frozen=True, slots=True)
class Folder:
    """A folder in which a note of each file that we write tells it from a user's own or edited one.

    A note is written before its file, and holds the old digest beside the new, so that a kill
    between the two leaves either file known as ours.
    """

    path: Path
    notes: str = WRITTEN

    def _note(self, name: str) -> Path:
        return self.path / self.notes / hashlib.sha256(os.fsencode(name)).hexdigest()[:24]

    def holds(self, name: str, source: str) -> bool:
        """Say whether a file was made from this source, and is still as it was made."""
        noted, path = _noted(self._note(name)), self.path / name
        return noted.get("source") == source and path.is_file() and digest(path) == noted["new"]

    @contextmanager
    def placing(self, name: str, source: str | None = None) -> Iterator[Path]:
        """Yield a place to write a file, which then takes its name, if anything was written.

        An edited file is set aside if there is news, or if it has a `source` and may be built on.
        """
        path, note = self.path / name, self._note(name)
        note.parent.mkdir(parents=True, exist_ok=True)
        with temporary(path) as partial:
            yield partial
            if not partial.exists():
                return
            noted, new, old = _noted(note), digest(partial), digest(path) if path.exists() else None
            if old and old not in (new, noted.get("new"), noted.get("old")):
                if noted.get("new") == new and not source:
                    return  # it was edited, and we have nothing new to say
                self._set_aside(path)
                old = None
            facts = {"name": name, "source": source, "new": new, "old": None if old == new else old}
            write_bytes(note, json.dumps(facts).encode())
            if old != new:
                partial.replace(path)

    @staticmethod
    def _set_aside(path: Path) -> None:
        names = (path.with_stem(f"{path.stem}.edited{n if n > 1 else ''}") for n in count(1))
        kept = path.rename(next(name for name in names if not name.exists()))
        logging.getLogger("videoproc").warning(
            "%a is not as videoproc left it, and is kept as %a", str(path), kept.name
        )

    def put(self, name: str, content: bytes) -> None:
        with self.placing(name) as partial:
            partial.write_bytes(content)

    def keep_only(self, names: Collection[str], prefix: str = "") -> list[str]:
        """Remove our other unedited files, of those with a prefix, and return their names."""
        removed = []
        for note in {*(self.path / self.notes).glob("[!.]*")} - {*map(self._note, names)}:
            noted = _noted(note)
            if (name := noted.get("name", "")).startswith(prefix):
                path = self.path / name
                inside = path.resolve().is_relative_to(self.path.resolve())
                if inside and path.is_file() and digest(path) in (noted["new"], noted["old"]):
                    path.unlink()
                    removed.append(name)
                note.unlink()
        return removed
