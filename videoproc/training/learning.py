"""The whole jobs: `train` and `compare`."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from videoproc.batch.each import Progress
from videoproc.batch.job import Job
from videoproc.batch.options import PathLike, chosen, length_s
from videoproc.batch.recording_examples import recording_examples
from videoproc.batch.stroke_examples import stroke_examples
from videoproc.errors import UsageError, naming
from videoproc.models.saved import packed
from videoproc.models.store import described
from videoproc.motion.windows import WINDOWS
from videoproc.records.examples import Examples, Trained, Trial
from videoproc.records.results import STROKE_TYPES
from videoproc.results.files import write_bytes
from videoproc.results.folder import Folder
from videoproc.results.headings import Layout
from videoproc.results.root import read_marker
from videoproc.results.tables import as_csv
from videoproc.results.typed import word
from videoproc.training.recipes import Recipe
from videoproc.training.trials import MIN_EXAMPLES, Split, fitted, split_of, trial, usable

_COLUMNS = ("model", "accuracy", "macro_f1", "train_s", "predict_ms", "examples", "split")
_MAX_EXAMPLES = 20_000  # a kernel over them takes 3 GB


@dataclass(frozen=True, slots=True)
class Source:
    """How to read a folder of labels. The first four are for video, the rest for recordings."""

    label: str = "type"
    videos: PathLike | None = None
    cache: PathLike | None = None
    workers: int | None = None
    window: str = "event"
    length: str | float = 1.5
    layout: Layout | None = None


def _is_video(labels: Path) -> bool:
    if not labels.is_dir():
        raise UsageError(f"{labels}: no such folder")
    return (labels / "strokes.csv").exists()


def _gathered(
    labels: Path, source: Source, recipes: list[Recipe], beside: Path, progress: Progress | None
) -> tuple[Examples, Split, dict[str, Any]]:
    """Return the examples, how to test on them, and what a model must remember of their kind."""
    if recipes[0].video:
        cache = source.cache or (labels if read_marker(labels) else beside / ".videoproc-tracks")
        job = Job([Path(source.videos or labels)], Path(cache), source.workers)
        parts = {part for recipe in recipes for part in recipe.parts}
        examples, unit = stroke_examples(labels, word(source.label), parts, job, progress), "match"
        facts: dict[str, Any] = {
            "source": "video",
            "label": word(source.label),
            "parts": recipes[0].parts,
        }
    else:
        window, length = chosen("window", source.window, WINDOWS), length_s(source.length) or 0
        examples, cutting, unit = recording_examples(
            labels, source.layout or Layout(), window, length
        )
        facts = {"source": "recordings", "channels": examples.channels, "cutting": asdict(cutting)}
    with naming(labels):
        examples, rare = usable(examples)
        if (count := int((~examples.test).sum())) > _MAX_EXAMPLES:
            raise UsageError(f"it has {count} examples to learn from; the limit is {_MAX_EXAMPLES}")
        if rare:
            logging.getLogger("videoproc").warning(
                "Not learned, with under %d examples: %s", MIN_EXAMPLES, ", ".join(map(repr, rare))
            )
        return examples, split_of(examples, unit), facts


def train(
    labels: PathLike,
    out: PathLike,
    model: str | None = None,
    *,
    tune: str | None = None,
    fits: int | None = None,
    source: Source | None = None,
    progress: Progress | None = None,
) -> Trained:
    """Learn from labelled videos or from folders of recordings, and write a model folder.

    >>> train("out", "my_model", "svm").trial.accuracy  # doctest: +SKIP
    """
    labels, out = Path(labels), Path(out)
    video = _is_video(labels)
    recipe = Recipe.of(model or ("shipped" if video else "svm"), video, tune, fits)
    examples, split, facts = _gathered(
        labels, source or Source(), [recipe], out.absolute().parent, progress
    )
    with naming(labels):
        own = fitted(recipe, learned := examples[~examples.test])
        # With two groups, each fold's tuner would have one left, and nothing to hold out.
        testable = split.folds and not (
            tune and not examples.test.any() and len(set(learned.groups)) < 3
        )
        tested = (
            trial(recipe, examples, split, known=own if examples.test.any() else None)
            if testable
            else None
        )
    name, last = own.pipeline_.steps[-1]
    own.pipeline_.steps[-1] = name, last.exported() if hasattr(last, "exported") else last
    steps, arrays = packed(own.pipeline_)
    classes = own.classes_.tolist()
    # Corrections improve our types, so those of which they hold too few must not be forgotten.
    if facts.get("label") == "type" and read_marker(labels) and {*classes} <= {*STROKE_TYPES}:
        facts["keeps"] = [kind for kind in STROKE_TYPES if kind not in classes]
    folder = Folder(out, ".written-model")
    # Between the two writes, the folder must not pair new arrays with an old description.
    folder.keep_only([])
    folder.put("classifier.npz", arrays)
    folder.put(
        "classifier.json",
        described("npz", model=recipe.name, **facts, classes=classes, steps=steps),
    )
    counts = Counter(learned.classes.tolist())
    return Trained({name: counts[name] for name in classes}, own.settings_, tested)


def compare(
    labels: PathLike,
    out: PathLike,
    models: str | Iterable[str] = "svm,fisher,bayes,hmm",
    *,
    tune: str | None = None,
    fits: int | None = None,
    source: Source | None = None,
    progress: Progress | None = None,
) -> list[Trial]:
    """Score models on held-out matches or people, and write a table with pictures beside it.

    >>> [own.accuracy for own in compare("out", "table.csv", "svm,hmm")]  # doctest: +SKIP
    """
    from videoproc.results.plots import confusion_plot, importance_plot

    labels, out = Path(labels), Path(out)
    names = dict.fromkeys(models.split(",") if isinstance(models, str) else models)
    recipes = [Recipe.of(name, _is_video(labels), tune, fits) for name in names if name.strip()]
    if not recipes or out.suffix.lower() != ".csv":
        raise UsageError("name one or more models, and a .csv file to write")
    if (
        out.exists()
        and out.resolve().is_relative_to(labels.resolve())
        and not out.read_bytes().startswith(as_csv(_COLUMNS, []))
    ):
        raise UsageError(f"{out}: this is one of the labels' files; write to another")
    examples, split, _ = _gathered(
        labels, source or Source(), recipes, out.absolute().parent, progress
    )
    with naming(labels):
        if not split.folds:
            raise UsageError(
                "too few examples: comparing needs the classes from two or more matches or people"
            )
        trials = [trial(recipe, examples, split, importance=True) for recipe in recipes]
    write_bytes(
        out, as_csv(_COLUMNS, ([getattr(own, name) for name in _COLUMNS] for own in trials))
    )
    for own in trials:
        write_bytes(out.with_name(f"{out.stem}.{own.model}.confusion.png"), confusion_plot(own))
        write_bytes(out.with_name(f"{out.stem}.{own.model}.importance.png"), importance_plot(own))
    return trials
