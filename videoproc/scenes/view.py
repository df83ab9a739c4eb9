"""The kind of view that a picture shows."""

from collections.abc import Iterable

import numpy as np

from videoproc.models.logits import softmax
from videoproc.models.store import Models
from videoproc.records.court import Court
from videoproc.records.video import Picture
from videoproc.scenes.court import find_court
from videoproc.scenes.features import view_features
from videoproc.scenes.probe import MIN_SUPPORT_TO_FIND, LineProbe

VIEWS = ("court", "medium", "close-up", "other")

# Below this the search for lines, which costs ten times the features, is not worth making.
_MIN_COURT_BELIEF = 0.02


def view_without_lines(picture: Picture, models: Models) -> tuple[str, bool]:
    """Return the view if no court's lines are found, and whether they are worth looking for."""
    model = models.description("view")
    scores = np.dot(model["weights"], view_features(picture)) + model["offsets"]
    return VIEWS[1 + int(scores[1:].argmax())], bool(softmax(scores)[0] > _MIN_COURT_BELIEF)


def known_court(picture: Picture, probes: Iterable[LineProbe]) -> Court | None:
    """Return the court, of those already found, that a picture shows best."""
    support, court = max(
        ((probe.support(picture.y), probe.court) for probe in probes),
        key=lambda pair: pair[0],
        default=(0.0, None),
    )
    return court if support >= MIN_SUPPORT_TO_FIND else None


def classify_view(picture: Picture, models: Models) -> str:
    """Return one of `VIEWS`. Only the court's lines make a court view."""
    view, may_be_court = view_without_lines(picture, models)
    return "court" if may_be_court and find_court(picture.y) else view
