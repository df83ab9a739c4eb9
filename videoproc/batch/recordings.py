"""The whole jobs on one recording: naming its actions, and tracing a walk."""

from dataclasses import astuple, fields
from pathlib import Path

import numpy as np

from videoproc.batch.options import PathLike
from videoproc.errors import UsageError, naming
from videoproc.models.store import Models
from videoproc.motion.actions import (
    action_rows,
    check_channels,
    dispersion,
)
from videoproc.motion.pace import foot_path
from videoproc.motion.windows import Cutting, find_windows
from videoproc.records.examples import Action, Walk
from videoproc.results.files import write_bytes
from videoproc.results.headings import Layout
from videoproc.results.recordings import read_recording
from videoproc.results.tables import as_csv
from videoproc.results.typed import word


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
        check_channels(recording, own["channels"], f"the model in {models}")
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
