"""Finding the hits of a stretch and naming each one's stroke."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from videoproc.models.store import Models
from videoproc.play.clips import stroke_clips
from videoproc.play.features import Features, track_features
from videoproc.play.hits import Hit, find_hits
from videoproc.records.tracks import PlayTracks

_PAD_STEPS = 24
_CLIPS_A_BATCH = 64


@dataclass(frozen=True, slots=True)
class Contact:
    """A hit, and what the networks make of it."""

    time_s: float
    side: int
    belief: float
    type_beliefs: NDArray[np.float64]  # in the order of STROKE_TYPES
    backhand_belief: float
    ground_m: NDArray[np.float64]  # (sides, xy) where the players stand


def log_softmax(logits: NDArray) -> NDArray[np.float64]:
    return logits - np.logaddexp.reduce(logits.astype(float), axis=-1, keepdims=True)


def step_beliefs(features: Features, models: Models) -> tuple[NDArray, NDArray]:
    """Return the hit network's beliefs (steps, sides) and type logits (steps, types)."""
    padded = np.pad(features.flat(), ((_PAD_STEPS, _PAD_STEPS), (0, 0)))
    hit_logits, type_logits = (
        out[_PAD_STEPS:-_PAD_STEPS] for out in models.network("hits")(padded)
    )
    return np.exp(-np.logaddexp(0, -hit_logits)), type_logits


def classify_hits(
    tracks: PlayTracks, features: Features, hits: list[Hit], type_logits: NDArray, models: Models
) -> list[Contact]:
    """Name the strokes. The stroke network and the hit network each have half the say."""
    contacts, ground_m = [], tracks.ground_m()
    for first in range(0, len(hits), _CLIPS_A_BATCH):
        # One more hit at either end gives the batch's outer strokes their neighbours.
        lead = min(first, 1)
        batch = hits[first - lead : first + _CLIPS_A_BATCH + 1]
        fused, backhand, *_ = models.network("strokes")(*stroke_clips(tracks, features, batch))
        for place, hit in enumerate(hits[first : first + _CLIPS_A_BATCH], lead):
            logs = log_softmax((fused[place] + type_logits[hit.step]) / 2)
            hand = float(1 / (1 + np.exp(-backhand[place])))
            contacts.append(
                Contact(
                    float(tracks.time_s[hit.step]),
                    hit.side,
                    hit.belief,
                    np.exp(logs),
                    hand,
                    ground_m[hit.step],
                )
            )
    return contacts


def find_contacts(tracks: PlayTracks, models: Models) -> list[Contact]:
    """Return the racket contacts in one stretch of play, in time order."""
    features = track_features(tracks)
    beliefs, type_logits = step_beliefs(features, models)
    return classify_hits(
        tracks, features, find_hits(beliefs, tracks.on_screen), type_logits, models
    )
