"""The kind of view that a picture shows."""

from collections.abc import Iterable

import numpy as np
from numpy.typing import NDArray

from videoproc.models.store import Models
from videoproc.records.court import Court
from videoproc.records.video import Picture
from videoproc.scenes.court import MIN_SUPPORT_TO_FIND, LineProbe, find_court
from videoproc.scenes.features import view_features

VIEWS = ("court", "medium", "close-up", "other")

# Below this the search for lines, which costs ten times the features, is not worth making.
_MIN_COURT_BELIEF = 0.02


def view_beliefs(picture: Picture, models: Models) -> NDArray[np.float64]:
    """Return the probability of each of `VIEWS`, by logistic regression on the features."""
    model = models.description("view")
    scores = np.dot(model["weights"], view_features(picture)) + model["offsets"]
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


def known_court(picture: Picture, probes: Iterable[LineProbe]) -> Court | None:
    """Return the court, of those already found, that a picture shows best."""
    support, court = max(
        ((probe.support(picture.y), probe.court) for probe in probes),
        key=lambda pair: pair[0],
        default=(0.0, None),
    )
    return court if support >= MIN_SUPPORT_TO_FIND else None


def classify_view(
    picture: Picture, models: Models, *, insist: bool = False
) -> tuple[str, Court | None]:
    """Return the view and, in a court view, the court. Only its lines make a court view.

    With `insist`, lines are sought, dark ones too, however unlike a broadcast the picture looks.
    """
    beliefs = view_beliefs(picture, models)
    court = find_court(picture.y) if insist or beliefs[0] > _MIN_COURT_BELIEF else None
    if court is None and insist:
        court = find_court(picture.y, polarity=-1)
    return VIEWS[0 if court else 1 + int(beliefs[1:].argmax())], court
