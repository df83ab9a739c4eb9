"""A cheap first look at a video: which of its keyframes show a court, and where."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, pairwise, product

import numpy as np

from videoproc.models.store import Models
from videoproc.records.court import Court
from videoproc.records.tracks import Sample
from videoproc.records.video import Chunk, Frame, Picture, VideoIndex
from videoproc.scenes.court import find_court
from videoproc.scenes.cuts import colours, same_shot
from videoproc.scenes.probe import LineProbe
from videoproc.scenes.view import known_court, view_without_lines

# The court is on screen for longer than this in the shortest rally, so none falls between looks.
MAX_SAMPLE_GAP_S = 3.4
_MIN_SAMPLE_GAP_S = 1.4
_SAMPLES_AT_ONCE = 32
_LAST_TRIES = 4


def sample_frames(index: VideoIndex) -> list[int]:
    """Return the frames to look at: keyframes, thinned where dense, and more inside long GOPs."""
    key_s = index.time_s[[*index.key_frame, index.frame_count]]
    kept = [0]
    for key in range(1, len(index.key_frame)):
        since_s, until_next_s = key_s[key : key + 2] - key_s[kept[-1]]
        if since_s >= _MIN_SAMPLE_GAP_S or until_next_s > MAX_SAMPLE_GAP_S:
            kept.append(key)
    frames = set()
    for start_s, end_s in pairwise(key_s[[*kept, -1]]):
        # A short file may be one rally that opens on another camera.
        gap_s = min(MAX_SAMPLE_GAP_S, max(index.duration_s / 3, 0.5))
        looks = int(np.ceil((end_s - start_s) / gap_s))
        frames |= {index.frame_at(t) for t in np.linspace(start_s, end_s, looks, endpoint=False)}
    return sorted(frames)


def plan_survey(index: VideoIndex) -> list[tuple[list[Chunk], list[int]]]:
    """Split the survey into tasks: each has frames to look at, and the chunks that hold them."""
    return index.batches(sample_frames(index), _SAMPLES_AT_ONCE)


def survey(frames: Iterator[Frame], models: Models) -> list[Sample]:
    """Classify some frames of a video, holding only a few of them at a time."""
    batches = iter(lambda: list(islice(frames, _SAMPLES_AT_ONCE)), [])
    return [sample for batch in batches for sample in _classified(batch, models)]


def _classified(frames: list[Frame], models: Models) -> list[Sample]:
    """Return what some frames show, finding each camera set-up's court once."""
    probes: list[LineProbe] = []
    samples: list[Sample] = []

    def searched(picture: Picture, polarity: int) -> Court | None:
        if court := find_court(picture.y, polarity):
            probes.append(LineProbe(court, picture.y.shape))
        return court

    for frame in frames:
        view, court = "court", known_court(frame.picture, probes)
        # A clip of one rally opens on the court, and need never load the texture features.
        if court is None and not (frame.number == 0 and (court := searched(frame.picture, 1))):
            view, may_be_court = view_without_lines(frame.picture, models)
            court = searched(frame.picture, 1) if may_be_court else None
        samples.append(
            Sample(
                frame.number,
                frame.time_s,
                "court" if court else view,
                court,
                colours(frame.picture),
                frame.damaged,
            )
        )

    # A hall may look nothing like a broadcast, and its lines may be dark.
    for place, polarity in product(range(0, len(frames), len(frames) // _LAST_TRIES + 1), (1, -1)):
        if not probes and (court := searched(frames[place].picture, polarity)):
            samples[place] = replace(samples[place], view="court", court=court)

    for place, frame in enumerate(frames):
        if samples[place].court is None:
            # A court found late may be in this frame too, or have shifted with a hand-held camera.
            alike = [
                s.court for s in samples if s.court and same_shot(s.colours, samples[place].colours)
            ]
            court = known_court(frame.picture, probes)
            if court is None and alike:
                court = searched(frame.picture, alike[0].polarity)
            if court:
                samples[place] = replace(samples[place], view="court", court=court)
    return samples
