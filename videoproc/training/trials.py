"""Scoring a model on examples of matches or people that it never saw."""

import time
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics import confusion_matrix, f1_score

from videoproc.errors import UsageError
from videoproc.models.tuning import Tuned, group_folds
from videoproc.records.examples import Examples, Trial
from videoproc.training.recipes import Recipe

MIN_EXAMPLES = 3
_FOLDS = 5
_MAX_SHUFFLED = 300
_HEAT_MAPS = ("hitter's body", "arms and shuttle", "shuttle on the court", "players on the court")


@dataclass(frozen=True, slots=True)
class Split:
    """Folds of (train, test) rows, and how they were made."""

    folds: list[tuple[NDArray, NDArray]]
    method: str


def usable(examples: Examples) -> tuple[Examples, list[str]]:
    """Return the examples without the classes too rare to learn, and the names of those."""
    counts = Counter(name for name in examples.classes[~examples.test].tolist() if "|" not in name)
    rare = sorted(name for name in counts if counts[name] < MIN_EXAMPLES)
    if len(counts) - len(rare) < 2:
        found = ", ".join(f"{count} of {name}" for name, count in counts.most_common(8)) or "none"
        raise UsageError(
            f"too few examples: two classes need {MIN_EXAMPLES} each, and there are {found}"
        )
    return examples[~np.isin(examples.classes, rare) | examples.test], rare


def split_of(examples: Examples, unit: str) -> Split:
    """Return the examples' own split if they have one, or else folds over their groups."""
    if examples.test.any():
        if shared := set(examples.groups[examples.test]) & set(examples.groups[~examples.test]):
            raise UsageError(f"{min(shared)} is in both the training and the test split")
        return Split(
            [(np.flatnonzero(~examples.test), np.flatnonzero(examples.test))], "the test split"
        )
    folds = group_folds(examples.classes, examples.groups, _FOLDS)
    return Split(folds, f"{len(folds)} folds by {unit}")


def fitted(recipe: Recipe, examples: Examples, seed: int = 0) -> Tuned:
    """Return a model that has learned from the examples that name one class."""
    exact = np.char.find(examples.classes, "|") < 0
    if len(np.unique(examples.classes[exact])) < 2:
        raise UsageError("too few examples: without the one held out, a single class is left")
    own = examples if exact.all() else examples[exact]
    return recipe.estimator(seed).fit(own.rows, own.classes, own.groups)


def _as_judged(truth: NDArray, guess: NDArray) -> list[str]:
    """Return each label as one class: the guess, if that is among those that it accepts."""
    accepted = (label.split("|") for label in truth.tolist())
    return [
        own if own in names else names[0]
        for own, names in zip(guess.tolist(), accepted, strict=True)
    ]


def _feature_groups(
    recipe: Recipe, examples: Examples
) -> Iterator[tuple[str, list[tuple[str, tuple]]]]:
    """Yield each feature's name, and where it lies in a row."""
    if "volume" in recipe.parts:
        yield from ((name, [("volume", (place,))]) for place, name in enumerate(_HEAT_MAPS))
        yield from [("places and timing", [("context", ())])] * ("context" in recipe.parts)
    elif recipe.parts:
        for name, first in (("before contact", 0), ("at contact", 4), ("after contact", 8)):
            yield name, [("rgb", (slice(None), slice(first, first + 4)))]
    else:
        for name in dict.fromkeys(examples.channels):
            own = np.flatnonzero(np.array(examples.channels) == name)
            yield name, [("series", (slice(None), own)), ("measures", (own,))]
        for name in dict.fromkeys(examples.facts):
            yield name, [("facts", (np.flatnonzero(np.array(examples.facts) == name),))]


def _losses(recipe: Recipe, model: Tuned, held: Examples) -> Iterator[tuple[str, float]]:
    """Yield how many fewer are right when each feature is shuffled among the examples."""
    rng = np.random.default_rng(0)
    some = held[rng.permutation(len(held.rows))[:_MAX_SHUFFLED]]

    def right(rows: NDArray) -> float:
        guess = model.predict(rows)
        return float(np.mean(guess == _as_judged(some.classes, guess))) * len(held.rows)

    whole = right(some.rows)
    for name, places in _feature_groups(recipe, held):
        rows, order = some.rows.copy(), rng.permutation(len(some.rows))
        for part, place in places:
            rows[part][:, *place] = rows[part][:, *place][order]
        yield name, whole - right(rows)


def trial(
    recipe: Recipe,
    examples: Examples,
    split: Split,
    *,
    importance: bool = False,
    seed: int = 0,
    known: Tuned | None = None,
) -> Trial:
    """Train a model on each fold, unless it is `known`, and test it. Tuning sees no test rows."""
    truth: list[str] = []
    guesses: list[str] = []
    train_s = predict_s = 0.0
    lost: dict[str, float] = defaultdict(float)
    for train, test in split.folds:
        began, held = time.perf_counter(), examples[test]
        model = known or fitted(recipe, examples[train], seed)
        train_s += (trained := time.perf_counter()) - began
        guess = model.predict(held.rows)
        predict_s += time.perf_counter() - trained
        truth += _as_judged(held.classes, guess)
        guesses += guess.tolist()
        for name, loss in _losses(recipe, model, held) if importance else ():
            lost[name] += loss
    classes = sorted({*truth, *guesses})
    found = Trial(
        model=recipe.name,
        accuracy=round(float(np.mean(np.array(truth) == guesses)), 4),
        macro_f1=round(f1_score(truth, guesses, labels=sorted({*truth}), average="macro"), 4),
        train_s=round(train_s / len(split.folds), 3),
        predict_ms=round(1000 * predict_s / len(truth), 3),
        examples=len(truth),
        split=split.method,
        classes=tuple(classes),
        confusion=confusion_matrix(truth, guesses, labels=classes).tolist(),
    )
    return replace(found, importance={name: loss / len(truth) for name, loss in lost.items()})
