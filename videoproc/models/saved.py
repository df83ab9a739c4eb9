"""A trained classifier in a model folder: `classifier.json` and `classifier.npz`."""

import io
from functools import cache
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np
from numpy.typing import NDArray
from sklearn.pipeline import Pipeline, make_pipeline

from videoproc.errors import UsageError
from videoproc.models.classifiers import Bayes, Exported, Fisher, Svm
from videoproc.models.hmm import Hmm
from videoproc.models.logits import softmax
from videoproc.models.store import Models
from videoproc.models.transformers import Flatten, Principal, Products, Series, Standardise

_STEPS = {
    kind.__name__: kind
    for kind in (
        Flatten,
        Series,
        Standardise,
        Principal,
        Products,
        Svm,
        Fisher,
        Bayes,
        Hmm,
        Exported,
    )
}


def packed(pipeline: Pipeline) -> tuple[list[dict[str, Any]], bytes]:
    """Return a fitted pipeline's steps, to describe it by, and the arrays that they learned."""
    steps = [step for _, step in pipeline.steps if step != "passthrough"]
    arrays = {
        f"{place}.{name}": value
        for place, step in enumerate(steps)
        for name, value in vars(step).items()
        if name.endswith("_")
    }
    np.savez_compressed(content := io.BytesIO(), allow_pickle=False, **arrays)
    return [
        {"step": type(s).__name__, "settings": s.get_params()} for s in steps
    ], content.getvalue()


@cache
def _pipeline(models: Models, _key: str) -> Pipeline:
    path: Path = models.folder / "classifier.npz"
    try:
        steps = [
            _STEPS[s["step"]](**s["settings"]) for s in models.description("classifier")["steps"]
        ]
        for key, value in models.arrays("classifier").items():
            place, name = key.split(".")
            setattr(steps[int(place)], name.rstrip("_") + "_", value)
    except (BadZipFile, EOFError, ValueError, KeyError, IndexError, TypeError) as error:
        raise UsageError(f"{path}: not a classifier that videoproc trained") from error
    return make_pipeline(*steps)


def load_classifier(models: Models) -> Pipeline:
    return _pipeline(models, models.key("classifier"))


def classify(rows: NDArray, models: Models) -> list[tuple[str, float]]:
    """Return each row's class by a user's classifier, with its belief in that."""
    pipeline = load_classifier(models)
    beliefs = softmax(pipeline.decision_function(rows))
    return [
        *zip(
            pipeline.classes_[beliefs.argmax(axis=1)].tolist(),
            beliefs.max(axis=1).tolist(),
            strict=True,
        )
    ]
