"""Checking that a user's classifier is for the job at hand."""

from typing import Any

from videoproc.errors import UsageError
from videoproc.models.store import Models


def own_classifier(models: Models, source: str) -> dict[str, Any]:
    """Return the description of a classifier that was trained on "video" or on "recordings"."""
    from videoproc.models.saved import load_classifier

    if (own := models.own_classifier()).get("source") != source:
        raise UsageError(f"{models.folder}: holds no classifier that was trained on {source}")
    load_classifier(models)
    return own
