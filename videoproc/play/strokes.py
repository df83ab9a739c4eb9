"""Finding the hits of a stretch and naming each one's stroke."""

import numpy as np
from numpy.typing import NDArray

from videoproc.models.logits import sigmoid, softmax
from videoproc.models.store import Models
from videoproc.play.ballistics import contact_m
from videoproc.play.features import track_features
from videoproc.play.heat_maps import stroke_clips
from videoproc.play.hits import Hit, find_hits, replies
from videoproc.play.last_stroke import end_beliefs
from videoproc.records.play import Contact, Passage
from videoproc.records.results import SERVES
from videoproc.records.series import fill_gaps
from videoproc.records.tracks import PlayTracks, Stretch

_PAD_STEPS = 24
_MAX_UNSEEN_S = 0.4
_CLIPS_A_BATCH = 64
# The networks see the neighbouring strokes too, so the rule of what follows what counts for less.
_FOLLOWS_WEIGHT = 0.6
# Brings confidence down to how often held-out training clips were right.
_TEMPERATURE = 1.15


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
        serves = softmax(self.type_logits)[:, : len(SERVES)].sum(axis=1)
        self.hits = find_hits(sigmoid(hit_logits), serves, tracks.on_screen)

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
        types = softmax(logits / _TEMPERATURE)
        tracks, sides = self._tracks, [hit.side for hit in hits]
        ground_m, returned = tracks.ground_m()[steps], np.roll(replies(hits), -1)
        shuttle = fill_gaps(tracks.time_s[steps], tracks.time_s, tracks.shuttle, _MAX_UNSEEN_S)
        struck_m = contact_m(tracks.floor, shuttle, ground_m[np.arange(len(hits)), sides])
        return [
            Contact(
                float(tracks.time_s[hit.step]),
                hit.side,
                hit.belief,
                types[n],
                float(sigmoid(backhand[n])),
                ground_m[n],
                struck_m[n],
                None
                if returned[n]
                else end_beliefs(tracks, hits[max(0, n - 1) : n + 1], self._models),
            )
            for n, hit in enumerate(hits)
        ]


def read_stretch(stretch: Stretch, models: Models) -> Passage:
    """Find the racket contacts in one stretch of play, and keep what rallies are made from."""
    tracks = stretch.tracks
    reading = Reading(tracks, models)
    return Passage(
        tracks.time_s,
        tracks.on_screen,
        tracks.shuttle,
        tracks.ground_m(),
        tracks.floor,
        stretch.paired,
        stretch.players_seen,
        stretch.looks,
        reading.contacts(reading.hits),
    )
