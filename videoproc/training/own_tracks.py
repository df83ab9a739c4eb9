"""The labelled training clips as our own trackers see them."""

from pathlib import Path

import numpy as np

from videoproc.media.frames import read_samples
from videoproc.media.index import index_video
from videoproc.models.store import Models
from videoproc.records.results import STROKE_TYPES
from videoproc.records.tracks import PLAY_RATE_HZ, SIDES, Sightings
from videoproc.results.labels import read_labels
from videoproc.scenes.survey import plan_survey, survey
from videoproc.tracking.chunk import track_chunk
from videoproc.tracking.plan import plan_tracking
from videoproc.tracking.stretches import find_stretches
from videoproc.training.track_data import LABEL, LabelledTracks


def track_video(path: Path, models: Models) -> Sightings:
    """Survey and track one video in this process."""
    index = index_video(path)
    parts = (read_samples(chunks, set(numbers)) for chunks, numbers in plan_survey(index))
    samples = [sample for frames in parts for sample in survey(frames, models)]
    chunks = [track_chunk(task, models)[1] for task in plan_tracking(index, samples)]
    return Sightings.join([Sightings.of([]), *chunks])


def tracked_clips(folder: Path, models: Models) -> list[LabelledTracks]:
    """Return the training split of a folder of labelled videos."""
    found = []
    for name, video in read_labels(folder).items():
        if video.split != "train":
            continue
        for stretch in find_stretches(track_video(folder / name, models)):
            time_s = stretch.tracks.time_s
            rows = [
                (
                    (label.time_s - time_s[0]) * PLAY_RATE_HZ,
                    SIDES.index(label.side),
                    [kind in label.types for kind in STROKE_TYPES],
                    np.nan if label.backhand is None else label.backhand,
                )
                for label in video.strokes
                if time_s[0] <= label.time_s <= time_s[-1]
            ]
            if rows:
                found.append(LabelledTracks(stretch.tracks, np.array(rows, LABEL), video.group))
    return found
