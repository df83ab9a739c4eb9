"""Labelled strokes as examples, from tracks that are made on the cluster or found in the cache."""

import logging
from collections.abc import Collection
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from videoproc.batch.each import Progress, run_each
from videoproc.batch.job import Job
from videoproc.batch.pipeline import VideoRun
from videoproc.batch.windows import plan_windows
from videoproc.errors import UsageError
from videoproc.models.store import Models
from videoproc.play.technique import CHANNELS, FACTS
from videoproc.records.examples import Examples
from videoproc.records.results import Video
from videoproc.records.tracks import SIDES
from videoproc.results.labels import read_labels
from videoproc.results.root import claimed, read_marker


def stroke_examples(
    labels: Path, column: str, parts: Collection[str], job: Job, progress: Progress | None
) -> Examples:
    """Return the labelled strokes of a folder. `job` says where videos and tracks are kept."""
    labelled = {name: own for name, own in read_labels(labels, column, None).items() if own.strokes}
    sources, (folder,) = read_marker(labels).get("videos", {}), job.paths
    videos = {
        name: folder / name if (folder / name).is_file() else labels / sources.get(name, name)
        for name in labelled
    }
    if lost := next((name for name, path in videos.items() if not path.is_file()), None):
        raise UsageError(f"{labels}: cannot find the video {lost}; name its folder with --videos")

    def work(run: VideoRun) -> list[tuple[list[int], NDArray]]:
        moments = [(label.time_s, SIDES.index(label.side)) for label in labelled[run.name].strokes]
        windows = plan_windows(run.tracked(run.findings(0.9)))
        return run.tasks.run([(window.examples, moments, parts) for window in windows], 0.1)

    videos = {name: path.resolve() for name, path in videos.items()}
    with claimed(job.out, {}):
        results = run_each(job, videos, Models(), work, progress)
    rows, facts = [], []
    for (name, video), found in zip(labelled.items(), results, strict=True):
        if isinstance(found, Video):
            raise UsageError(f"{videos[name]}: {found.message}")
        for places, own in found:
            classes = ["|".join(sorted(video.strokes[place].types)) for place in places]
            rows += [own[np.array(classes) != ""]] if places else []
            facts += [
                (label, video.group or name, video.split == "test") for label in classes if label
            ]
    total = sum(bool(label.types) for video in labelled.values() for label in video.strokes)
    if not facts:
        raise UsageError(
            f"{labels}: too few examples: no stroke with a {column} is in a court view"
        )
    if len(facts) < total:
        message = "%d of %d labelled strokes are outside the court view, and are left out"
        logging.getLogger("videoproc").warning(message, total - len(facts), total)
    classes_of, groups, test = map(np.array, zip(*facts, strict=True))
    return Examples(np.concatenate(rows), classes_of, groups, test, CHANNELS, FACTS)
