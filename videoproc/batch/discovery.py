"""Finding the videos that a call names."""

import logging
import os
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path

from videoproc.errors import UsageError
from videoproc.results.folder import WRITTEN

VIDEO_SUFFIXES = frozenset(
    f".{suffix}"
    for suffix in "3gp avi flv m2ts m4v mkv mov mp4 mpeg mpg mts mxf ogv ts vob webm wmv".split()  # noqa: SIM905
)


def _walk(root: Path) -> Iterator[Path]:
    """Yield the videos below a folder, passing over hidden files and our own outputs."""

    def refuse(error: OSError) -> None:
        if Path(error.filename) == root:
            raise UsageError(f"{root}: {error.strerror}")
        logging.getLogger("videoproc").warning(
            "%a is passed over: %s", error.filename, error.strerror
        )

    visited = set()
    for name, folders, files in os.walk(root, onerror=refuse, followlinks=True):
        folder = Path(name)
        if folder.resolve() in visited or (WRITTEN in folders and folder != root):
            folders.clear()
            continue
        visited.add(folder.resolve())
        folders[:] = sorted(child for child in folders if not child.startswith("."))
        for file in sorted(files):
            if not file.startswith(".") and Path(file).suffix.lower() in VIDEO_SUFFIXES:
                yield folder / file


def find_videos(paths: Sequence[Path], out: Path) -> dict[str, Path]:
    """Return each video by its name in the tables: its path below the folder that was given."""
    found: dict[str, tuple[Path, int]] = {}
    for given in (Path(os.path.normpath(path.absolute())) for path in paths):
        if not given.exists():
            raise UsageError(f"{given}: no such file or folder")
        root = given if given.is_dir() else given.parent
        if root.resolve() == out.resolve():
            raise UsageError(
                f"{out}: the videos are in this folder; write to another, or to one inside it"
            )
        for path in _walk(given) if given.is_dir() else [given]:
            found.setdefault(os.path.realpath(path), (path, len(path.relative_to(root).parts)))
    if not found:
        raise UsageError(f"no video files in {', '.join(map(str, paths))}")

    # Equal names from different folders take on their parents' names until they differ.
    depths = dict(found.values())
    while True:
        names = {path: "/".join(path.parts[1:][-depth:]) for path, depth in depths.items()}
        uses = Counter(names.values())
        clashing = [p for p, name in names.items() if uses[name] > 1 and depths[p] < len(p.parts)]
        if not clashing:
            return {name: path for path, name in names.items()}
        depths.update({path: depths[path] + 1 for path in clashing})
