"""How well the court and the view are read from single pictures."""

from pathlib import Path

import numpy as np

from videoproc.media.pictures import read_still
from videoproc.models.store import Models
from videoproc.scenes.court import find_court
from videoproc.scenes.view import classify_view
from videoproc.training.scoring import Share
from videoproc.training.sources import is_test_still, read_rows


def corner_errors_px(stills: Path) -> list[float]:
    """Return each court's mean distance from its four labelled corners; infinite if not found."""
    errors = []
    for row in read_rows(stills / "courts/corners.csv"):
        court = find_court(read_still(stills / "courts" / row.pop("image")).y)
        corners = np.array([*row.values()], float).reshape(4, 2)
        errors.append(
            float(np.linalg.norm(court.corners_px - corners, axis=1).mean()) if court else np.inf
        )
    return errors


def court_view_share(stills: Path, models: Models) -> Share:
    """Return how many test stills are rightly told to be, or not to be, the court view."""
    return Share.of(
        (classify_view(read_still(path), models) == "court") == (folder == "main")
        for folder in ("main", "other")
        for path in filter(is_test_still, sorted((stills / folder).glob("*.jpg")))
    )
