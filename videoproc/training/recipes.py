"""From a model's name, such as `svm-poly-pca`, to the estimator that it stands for."""

from dataclasses import dataclass
from importlib.util import find_spec

from sklearn.base import BaseEstimator
from sklearn.pipeline import make_pipeline

from videoproc.batch.options import chosen
from videoproc.errors import UsageError
from videoproc.models.classifiers import Bayes, Fisher, Svm
from videoproc.models.hmm import Hmm
from videoproc.models.search import SEARCHES
from videoproc.models.transformers import Flatten, Principal, Products, Series, Standardise
from videoproc.models.tuning import Tuned

_FLAT = (("pca",), ("variance", "phases"), ("augment",))
# Each model's words, in sets of which one may be given.
_WORDS: dict[str, tuple[tuple[str, ...], ...]] = {
    "shipped": (),
    "cnn2d": (("rgb",),),
    "cnn3d": (("rgb",),),
    "qcnn": (("max", "mean", "quantum"), *_FLAT),
    "svm": (("rbf", "linear", "poly", "sigmoid"), ("ovo", "ova"), *_FLAT),
    "fisher": _FLAT,
    "bayes": _FLAT,
    "hmm": (("weighted", "mean", "single"), ("augment",)),
}
_NETWORKS = ("shipped", "cnn2d", "cnn3d", "qcnn")
_SPACES: dict[str, dict[str, tuple[float, float]]] = {
    "svm": {"penalty": (2**-2, 2**6), "gamma": (2**-6, 2**3)},
    "fisher": {"shrinkage": (1e-3, 0.99)},
    "bayes": {"smoothing": (1e-4, 3)},
    "hmm": {"states": (3, 12), "smoothing": (1e-3, 1)},
}
_FITS = {"svm": 400, "fisher": 80, "bayes": 80, "hmm": 16}
_NETWORK_FITS = 4


@dataclass(frozen=True, slots=True)
class Recipe:
    """A model, and how to choose its settings."""

    name: str
    family: str
    words: frozenset[str]
    video: bool  # it learns from strokes in video, and not from recordings
    tune: str | None = None
    fits: int | None = None

    @staticmethod
    def of(name: str, video: bool, tune: str | None = None, fits: int | None = None) -> "Recipe":
        family, *given = name.strip().lower().replace("_", "-").split("-")
        sets = _WORDS[family := chosen("model", family, _WORDS)]
        words = frozenset(chosen(f"a word of {name}", own, sum(sets, (family,))) for own in given)
        if clash := next((own for own in sets if len(words.intersection(own)) > 1), None):
            raise UsageError(f"{name}: give only one of {', '.join(clash)}")
        if not video and (family in ("shipped", "cnn3d") or "rgb" in words):
            raise UsageError(f"{name} learns from video, and these are recordings")
        needed = ["torch", "onnxscript", *["torchvision"] * ("rgb" in words)] * (
            family in _NETWORKS
        )
        if missing := [package for package in needed if not find_spec(package)]:
            raise UsageError(
                f"the model {name!r} needs {missing[0]}: run pip install '.[train]' in "
                "videoproc's clone, or choose a model such as svm"
            )
        if fits is not None and fits < 1:
            raise UsageError(f"fits is {fits}, but must be 1 or more")
        return Recipe(
            name.strip(), family, words, video, tune and chosen("tune", tune, SEARCHES), fits
        )

    @property
    def parts(self) -> tuple[str, ...]:
        """The parts of a stroke's row that it reads in place of the series."""
        if self.family == "shipped":
            return ("volume", "context")
        if self.family in ("cnn2d", "cnn3d") and self.video:
            return ("rgb",) if "rgb" in self.words else ("volume",)
        return ()

    def _steps(self) -> list[BaseEstimator]:
        family, words = self.family, self.words
        first = next((w for own in _WORDS[family][:1] for w in own if w in words), None)
        flat = [
            Flatten(120 if "phases" in words else 8, "variance" in words),
            Standardise(50 if family == "bayes" else 200),
            *[Principal()] * ("pca" in words),
        ]
        if family == "svm":
            return [*flat, Products(), Svm(first or "rbf", "ova" in words)]
        if family == "hmm":
            return [Series(), Standardise(), Hmm(first or "weighted")]
        if family in ("fisher", "bayes"):
            return [*flat, Fisher() if family == "fisher" else Bayes()]
        from videoproc.training.networks import NetworkClassifier

        if family == "qcnn":
            return [*flat, NetworkClassifier(first or "max", rate=8e-3)]
        front = ["passthrough"] if self.parts else [Series(40), Standardise()]
        return [
            *front,
            NetworkClassifier(family, self.parts, 6e-4 if family == "shipped" else 4e-3),
        ]

    def estimator(self, seed: int = 0) -> Tuned:
        steps = self._steps()
        if self.family in _NETWORKS:  # which use every core themselves
            space, jobs = {"rate": (steps[-1].rate / 5, steps[-1].rate * 5), "decay": (0.01, 1)}, 1
        else:
            space, jobs = _SPACES[self.family], -1
        if "linear" in self.words:
            space = {"penalty": space["penalty"]}
        fits = self.fits or _FITS.get(self.family, _NETWORK_FITS)
        return Tuned(
            make_pipeline(*steps), space, self.tune, fits, 2 * ("augment" in self.words), jobs, seed
        )
