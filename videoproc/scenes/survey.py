"""A cheap first look at a video: which of its keyframes show a court, and where."""

from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from videoproc.media.frames import read_samples
from videoproc.models.store import Models
from videoproc.records.court import Court
from videoproc.records.video import Chunk, VideoIndex
from videoproc.scenes.court import LineProbe
from videoproc.scenes.cuts import colours
from videoproc.scenes.view import classify_view, known_court

# The court is on screen for longer than this in the shortest rally, so none falls between looks.
MAX_SAMPLE_GAP_S = 3.4
_MIN_SAMPLE_GAP_S = 1.4
_SAMPLES_A_TASK = 32


@dataclass(frozen=True, slots=True)
class Sample:
    """What one frame showed."""

    frame: int
    time_s: float
    view: str
    court: Court | None
    colours: NDArray[np.float32]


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
    frames = sample_frames(index)
    tasks = []
    for first in range(0, len(frames), _SAMPLES_A_TASK):
        own = frames[first : first + _SAMPLES_A_TASK]
        tasks.append((index.chunks_holding(own), own))
    return tasks


def survey(chunks: list[Chunk], numbers: list[int], models: Models) -> list[Sample]:
    """Classify the numbered frames, finding each camera set-up's court once."""
    probes: list[LineProbe] = []
    samples = []
    frames = list(read_samples(chunks, set(numbers)))
    for frame in frames:
        view, court = "court", known_court(frame.picture, probes)
        if court is None:
            view, court = classify_view(frame.picture, models)
            probes += [LineProbe(court, frame.picture.y.shape)] if court else []
        samples.append(Sample(frame.number, frame.time_s, view, court, colours(frame.picture)))
    for frame in frames[:: max(1, len(frames) // 4)]:
        if not probes and (court := classify_view(frame.picture, models, insist=True)[1]):
            probes.append(LineProbe(court, frame.picture.y.shape))
    # A court found late may also be in frames where the search failed, or was not made.
    for place, frame in enumerate(frames):
        if samples[place].court is None and (court := known_court(frame.picture, probes)):
            samples[place] = replace(samples[place], view="court", court=court)
    return samples
