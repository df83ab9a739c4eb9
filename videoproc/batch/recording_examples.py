"""Folders of recordings, one for each class, as examples."""

import re
from collections import defaultdict
from pathlib import Path

import numpy as np

from videoproc.errors import UsageError, naming
from videoproc.motion.actions import (
    FACTS,
    action_rows,
    channels,
    check_channels,
    dispersion,
    rest_gate,
)
from videoproc.motion.windows import Cutting, find_windows
from videoproc.records.examples import Examples
from videoproc.results.headings import Layout
from videoproc.results.recordings import read_recording
from videoproc.results.typed import word


def _people(paths: list[Path]) -> tuple[list[str], str]:
    """Return who made each file, given below the folder of classes, and how that is known."""
    if all(len(path.parts) > 2 for path in paths):
        return [path.parts[1] for path in paths], "person"
    firsts = [re.split(r"[_. -]", path.name)[0] for path in paths]
    classes = defaultdict(set)
    for first, path in zip(firsts, paths, strict=True):
        classes[first].add(path.parts[0])
    if len(classes) > 1 and any(len(own) > 1 for own in classes.values()):
        return firsts, "the first word of the file's name"
    return [path.as_posix() for path in paths], "file"


def recording_examples(
    folder: Path, layout: Layout, window: str, length_s: float
) -> tuple[Examples, Cutting, str]:
    """Return the actions of a folder with one folder for each class, and what its groups are."""
    found = (path.relative_to(folder) for path in sorted(folder.glob("*/**/*")))
    names = [
        p
        for p in found
        if p.name.lower().endswith((".csv", ".csv.gz")) and "/." not in f"/{p.as_posix()}"
    ]
    if not names:
        raise UsageError(
            f"{folder}: holds neither strokes.csv nor a folder of CSV recordings for each class"
        )
    recordings = [read_recording(folder / name, layout) for name in names]
    dispersions = []
    for name, recording in zip(names, recordings, strict=True):
        with naming(folder / name):
            check_channels(recording, channels(recordings[0]), str(names[0]))
            dispersions.append(dispersion(recording))
    cutting, (people, unit) = Cutting(window, length_s, rest_gate(dispersions)), _people(names)
    rows, facts = [], []
    for name, recording, moving, person in zip(names, recordings, dispersions, people, strict=True):
        windows = [] if window == "whole" else find_windows(moving, recording.rate_hz, cutting)
        rows.append(action_rows(recording, windows or [slice(None)], window == "phases"))
        facts += [(word(name.parts[0]), person, False)] * len(rows[-1])
    classes, groups, test = map(np.array, zip(*facts, strict=True))
    return (
        Examples(np.concatenate(rows), classes, groups, test, channels(recordings[0]), FACTS),
        cutting,
        unit,
    )
