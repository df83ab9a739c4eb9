"""A second opinion on how a rally ends, from how its last stroke was played and first flew."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from videoproc.models.logits import softmax
from videoproc.models.store import Models
from videoproc.models.trees import tree_logits
from videoproc.play.features import bridged_shuttle
from videoproc.play.hits import Hit
from videoproc.play.technique import stroke_parts
from videoproc.records.tracks import PlayTracks

# The labelled tracks end this soon after their last hit.
_STEPS_AFTER = 12
_STEPS_BEFORE = 90
_LOOKS = np.array([-2, 0, 2, 4, 6, 8, 10, 12])


def last_stroke_features(tracks: PlayTracks, hits: Sequence[Hit]) -> NDArray[np.float64]:
    """Describe the last of some hits, the same whichever side of the court it was played on."""
    first, last = max(0, hits[-1].step - _STEPS_BEFORE), hits[-1]
    span = slice(first, last.step + _STEPS_AFTER + 1)
    tracks = replace(
        tracks,
        **{
            name: getattr(tracks, name)[span]
            for name in ("time_s", "on_screen", "shuttle", "joints")
        },
    )
    hits = [replace(hit, step=hit.step - first) for hit in hits[-2:] if hit.step >= first]
    parts, ground_m = stroke_parts(tracks, hits, ()), tracks.ground_m()[[hits[-1].step, -1]]
    path = bridged_shuttle(tracks)[(hits[-1].step + _LOOKS).clip(0, len(tracks.time_s) - 1)]
    outward = np.array([np.copysign(1, path[-1, 0]), 1])
    places_m = ground_m[:, [last.side, 1 - last.side]] * (outward[0], 2 * last.side - 1)
    measures = [
        *(np.diff(path * outward, order, axis=0) for order in range(3)),
        parts["facts"][-1],
        parts["series"][-1, [75, 90, -1], -9:],
        places_m[1],
        places_m[1] - places_m[0],
        np.abs(path[-1, 0]) - places_m[1, 1, 0],
    ]
    return np.nan_to_num(np.concatenate([np.ravel(own) for own in measures]))


def end_beliefs(tracks: PlayTracks, hits: Sequence[Hit], models: Models) -> NDArray[np.float64]:
    """Return the chance of each of `END_REASONS`, if the last of the hits ends its rally."""
    return softmax(tree_logits(models.arrays("last_stroke"), last_stroke_features(tracks, hits)))
