"""Print the table of docs/accuracy.md: every method, with its split, beside its source's figure."""

import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import numpy as np
import typer

import motion_sets
import videoproc
from videoproc.play.technique import CHANNELS, FACTS, stroke_parts
from videoproc.records.examples import Examples, Trial, as_rows
from videoproc.records.results import STROKE_TYPES
from videoproc.training.recipes import Recipe
from videoproc.training.track_data import given_hits, load_rallies
from videoproc.training.trials import Split, split_of, trial

Line = tuple[str, str, str, str, str]  # data, split, method, ours, the source's

_STROKE_MODELS = {
    "shipped": "",
    "cnn3d": "",
    "cnn2d": "",
    **dict.fromkeys(("qcnn-max", "qcnn-mean", "qcnn-quantum"), ""),
    "svm-rbf": "0.849 with other features",
    **dict.fromkeys(("svm-poly", "svm-linear", "svm-sigmoid", "svm-ova", "svm-pca"), ""),
    **dict.fromkeys(("fisher", "bayes"), ""),
    "hmm-weighted": "0.957 on private sensor data",
    "hmm-mean": "0.923 on the same",
    "hmm-single": "0.831 on the same",
}
_SEEDS = 5


def _figure(found: Trial) -> str:
    return f"{found.accuracy:.3f} ({np.trace(found.confusion)} of {found.examples})"


def _tracks(data: Path) -> Iterator[Line]:
    rows, facts = [], []
    for split in ("train", "test"):
        for rally in load_rallies(data, split):
            typed = rally.labels["types"].any(axis=1)
            rows.append(as_rows(**stroke_parts(rally.tracks, given_hits(rally), ["volume"]))[typed])
            facts += [
                (STROKE_TYPES[own.argmax()], rally.group, split == "test")
                for own in rally.labels["types"][typed]
            ]
    classes, groups, test = map(np.array, zip(*facts, strict=True))
    examples = Examples(np.concatenate(rows), classes, groups, test, CHANNELS, FACTS)
    rows.clear()
    for name, theirs in _STROKE_MODELS.items():
        found = trial(Recipe.of(name, video=True), examples, split_of(examples, "match"))
        yield "Strokes, from given tracks", "6 test matches", f"`{name}`", _figure(found), theirs


def _clips(data: Path) -> Iterator[Line]:
    with tempfile.TemporaryDirectory() as work:
        names = "shipped,svm,cnn3d,cnn2d,cnn3d-rgb,cnn2d-rgb"
        for found in videoproc.compare(data / "rallies", Path(work, "clips.csv"), names):
            yield (
                "Strokes, from pixels, hits given",
                "14 test clips",
                f"`{found.model}`",
                _figure(found),
                "",
            )


def _gestures(data: Path) -> Iterator[Line]:
    examples = motion_sets.msrc12(data / "motion")
    subjects = np.unique(examples.groups)
    for tuner, theirs in (("qga", "0.9615"), ("pso", ""), ("grid", "0.9385")):
        figures = []
        for seed in range(_SEEDS):
            held = np.isin(examples.groups, np.random.default_rng(seed).permutation(subjects)[::2])
            split = Split([(np.flatnonzero(~held), np.flatnonzero(held))], "by subject")
            figures.append(
                trial(Recipe.of("svm-variance", False, tuner), examples, split, seed=seed).accuracy
            )
        ours = f"{np.mean(figures):.4f} ({min(figures):.3f} to {max(figures):.3f})"
        yield (
            "MSRC-12 gestures 8 and 9",
            "half the subjects, 5 seeds",
            f"`svm-variance`, {tuner}, 400 fits",
            ours,
            theirs,
        )


def _sensors(data: Path) -> Iterator[Line]:
    motion = data / "motion"
    for title, examples, theirs in (
        ("Football, shin", motion_sets.shin(motion), "about 0.92"),
        ("Football, feet: 9 actions", motion_sets.feet(motion), ""),
        ("Football, feet: rated above 2.5 or not", motion_sets.feet(motion, skill=True), ""),
        ("Wrist, 5 strokes", motion_sets.wrist(motion), "0.782"),
    ):
        found = trial(Recipe.of("svm-pca", video=False), examples, split_of(examples, "player"))
        yield title, found.split, "`svm-pca`", _figure(found), theirs


def _walks(data: Path) -> Iterator[Line]:
    folder, unsplit = data / "motion/walking", "none: the settings were chosen on these"
    for name, theirs in (("short", "82 mm"), ("long", "421 mm")):
        walk = videoproc.pace(folder / f"xio_{name}_walk.csv.gz")
        flat, whole = 1000 * walk.closure_m, 1000 * np.linalg.norm(walk.place_m[-1])
        ours = f"{flat:.0f} mm; {whole:.0f} mm with height"
        yield (
            f"Loop of {walk.distance_m:.0f} m",
            unsplit,
            "`pace`, end from start",
            ours,
            f"{theirs} with height",
        )
    layout = videoproc.Layout(204.8, "m/s2", "deg/s")
    walk = videoproc.pace(folder / "gaitmap_imu_sample.csv.gz", layout=layout, sensor="left")
    yield (
        "Walk, left foot",
        unsplit,
        "`pace`, distance",
        f"{walk.distance_m:.1f} m",
        "41.3 m by motion capture",
    )


_PARTS = {
    "tracks": _tracks,
    "clips": _clips,
    "gestures": _gestures,
    "sensors": _sensors,
    "walks": _walks,
}


def main(
    data: Path, only: Annotated[str, typer.Option(help=f"Some of {', '.join(_PARTS)}.")] = ""
) -> None:
    print("| Data | Split | Method | Ours | The source's |\n|---|---|---|---|---|")
    for part in only.split(",") if only else _PARTS:
        for line in _PARTS[part](data):
            print(f"| {' | '.join(line)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
