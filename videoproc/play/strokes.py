"""Finding the hits of a stretch and naming each one's stroke."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from videoproc.models.store import Models
from videoproc.play.clips import stroke_clips
from videoproc.play.features import track_features
from videoproc.play.hits import Hit, find_hits, replies
from videoproc.records.results import SERVES
from videoproc.records.tracks import PlayTracks

_PAD_STEPS = 24
_CLIPS_A_BATCH = 64
# The networks see the neighbouring strokes too, so the rule of what follows what counts for less.
_FOLLOWS_WEIGHT = 0.6
# Brings confidence down to how often held-out training clips were right.
_TEMPERATURE = 1.15


@dataclass(frozen=True, slots=True)
class Contact:
    """A hit, and what the networks make of it."""

    time_s: float
    side: int
    belief: float
    type_beliefs: NDArray[np.float64]  # in the order of STROKE_TYPES
    backhand_belief: float
    ground_m: NDArray[np.float64]  # (sides, xy) where the players stand


def _sigmoid(logits: NDArray) -> NDArray:
    return np.exp(-np.logaddexp(0, -logits))


def _softmax(logits: NDArray) -> NDArray:
    return np.exp(logits - np.logaddexp.reduce(logits, axis=1, keepdims=True))


def _in_sequence(
    logits: NDArray, is_reply: NDArray[np.bool_], follows: NDArray
) -> NDArray[np.float64]:
    """Return each stroke's type logits given all of its rally, by the forward-backward rule."""
    forward, backward = logits.astype(float), np.zeros(logits.shape)
    for place in np.flatnonzero(is_reply):
        forward[place] += np.logaddexp.reduce(forward[place - 1, :, None] + follows, axis=0)
    for place in np.flatnonzero(is_reply)[::-1]:
        backward[place - 1] = np.logaddexp.reduce(follows + logits[place] + backward[place], axis=1)
    return forward + backward


class Reading:
    """The networks' view of one stretch. Each looks at it and at its mirror image."""

    def __init__(self, tracks: PlayTracks, models: Models) -> None:
        self._tracks, self._models = tracks, models
        self._views = [(view, track_features(view)) for view in (tracks, tracks.mirrored())]
        padding = ((_PAD_STEPS, _PAD_STEPS), (0, 0))
        looks = [models.network("hits")(np.pad(own.flat(), padding)) for _, own in self._views]
        hit_logits, self.type_logits = (
            np.mean(out, axis=0)[_PAD_STEPS:-_PAD_STEPS] for out in zip(*looks, strict=True)
        )
        serves = _softmax(self.type_logits)[:, : len(SERVES)].sum(axis=1)
        self.hits = find_hits(_sigmoid(hit_logits), serves, tracks.on_screen)

    def stroke_logits(self, hits: list[Hit]) -> list[NDArray]:
        """Return the stroke network's outputs: fused, backhand, the 3D-CNN's and the 2D-CNN's."""
        network, batches = self._models.network("strokes"), []
        for first in range(0, len(hits), _CLIPS_A_BATCH):
            # One more hit at either end gives the batch's outer strokes their neighbours.
            lead = min(first, 1)
            batch = hits[first - lead : first + _CLIPS_A_BATCH + 1]
            looks = [network(*stroke_clips(*view, batch)) for view in self._views]
            batches.append(
                [np.mean(out, axis=0)[lead:][:_CLIPS_A_BATCH] for out in zip(*looks, strict=True)]
            )
        return [np.concatenate(out) for out in zip(*batches, strict=True)]

    def contacts(self, hits: list[Hit]) -> list[Contact]:
        """Name the strokes. The stroke network and the hit network each have half the say."""
        if not hits:
            return []
        fused, backhand, *_ = self.stroke_logits(hits)
        steps = [hit.step for hit in hits]
        follows = _FOLLOWS_WEIGHT * np.array(self._models.description("strokes")["follows"])
        logits = _in_sequence((fused + self.type_logits[steps]) / 2, replies(hits), follows)
        types = _softmax(logits / _TEMPERATURE)
        time_s, ground_m = self._tracks.time_s[steps].tolist(), self._tracks.ground_m()[steps]
        return [
            Contact(
                time_s[n], hit.side, hit.belief, types[n], float(_sigmoid(backhand[n])), ground_m[n]
            )
            for n, hit in enumerate(hits)
        ]


def find_contacts(tracks: PlayTracks, models: Models) -> list[Contact]:
    """Return the racket contacts in one stretch of play, in time order."""
    reading = Reading(tracks, models)
    return reading.contacts(reading.hits)
