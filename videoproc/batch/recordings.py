"""The jobs on recordings: gathering examples from folders, naming actions, and tracing a walk."""

import re
from collections import defaultdict
from dataclasses import astuple, fields
from pathlib import Path

import numpy as np

from videoproc.errors import UsageError, naming
from videoproc.models.store import Models
from videoproc.motion.actions import FACTS, action_rows, channels, dispersion, rest_gate
from videoproc.motion.pace import foot_path
from videoproc.motion.windows import Cutting, find_windows
from videoproc.records.examples import Action, Examples, Recording, Walk
from videoproc.results.files import write_bytes
from videoproc.results.recordings import Layout, read_recording
from videoproc.results.tables import as_csv
from videoproc.results.typed import word

PathLike = str | Path


def _check_channels(recording: Recording, wanted: list[str], whose: str) -> None:
    if (own := channels(recording)) != wanted:
        odd = sorted(set(own) ^ set(wanted))
        raise UsageError(
            f"its channels are not those of {whose}: only one has {', '.join(odd[:3])}"
        )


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
            _check_channels(recording, channels(recordings[0]), str(names[0]))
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


def _target(out: PathLike, source: Path) -> Path:
    if Path(out).exists() and Path(out).samefile(source):
        raise UsageError(f"{out}: this is the recording itself; write to another file")
    if Path(out).suffix.lower() != ".csv":
        raise UsageError(f"{out}: name a .csv file to write")
    return Path(out)


def classify_motion(
    file: PathLike, models: PathLike, out: PathLike | None = None, layout: Layout | None = None
) -> list[Action]:
    """Find and name the actions of a continuous recording, with a model that `train` made.

    >>> [own.action for own in classify_motion("drill.csv", "my_model")]  # doctest: +SKIP
    """
    from videoproc.batch.own_models import own_classifier
    from videoproc.models.saved import classify

    own = own_classifier(trained := Models.checked(models), "recordings")
    recording, cutting = (
        read_recording(path := Path(file), layout or Layout()),
        Cutting(**own["cutting"]),
    )
    with naming(path):
        _check_channels(recording, own["channels"], f"the model in {models}")
    windows = find_windows(dispersion(recording), recording.rate_hz, cutting)
    named = (
        classify(action_rows(recording, windows, cutting.window == "phases"), trained)
        if windows
        else []
    )
    spans_s = [recording.time_s[window][[0, -1]].round(3).tolist() for window in windows]
    actions = [
        Action(a, b, name, round(sure, 2))
        for (a, b), (name, sure) in zip(spans_s, named, strict=True)
    ]
    if out:
        write_bytes(
            _target(out, path), as_csv([f.name for f in fields(Action)], map(astuple, actions))
        )
    return actions


def pace(
    file: PathLike,
    out: PathLike | None = None,
    layout: Layout | None = None,
    sensor: str | None = None,
) -> Walk:
    """Turn a foot sensor's recording into a path; with `out`, write its table and its plot.

    >>> pace("walk.csv", "path.csv").distance_m  # doctest: +SKIP
    """
    recording = read_recording(path := Path(file), layout or Layout())
    with naming(path):
        names = [name for name in recording.sensors if word(sensor or "") in name]
        if len(names) != 1:
            have = ", ".join(name or "one unnamed" for name in recording.sensors) or "none"
            raise UsageError(f"a path needs one sensor, and it has {have}; choose with --sensor")
        if (gaps := np.isnan(samples := recording.sensors[names[0]]).any(axis=(1, 2))).any():
            raise UsageError(f"samples are missing from {recording.time_s[gaps.argmax()]:.1f} s on")
        walk = foot_path(recording.time_s, samples)
    if out:
        from videoproc.results.plots import walk_plot

        landed = np.searchsorted(walk.footfalls, np.arange(len(walk.time_s)), side="right") - 1
        rows = zip(
            *np.c_[walk.time_s, walk.place_m[:, :2]].round(4).T.tolist(),
            landed.tolist(),
            strict=True,
        )
        write_bytes(target := _target(out, path), as_csv(("time_s", "x_m", "y_m", "steps"), rows))
        write_bytes(target.with_suffix(".png"), walk_plot(walk))
    return walk
