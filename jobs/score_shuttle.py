"""Score the shuttle's path, from pixels, against the labelled position in every frame."""

from pathlib import Path

import numpy as np
import typer

from videoproc.media.index import index_video
from videoproc.models.store import Models
from videoproc.tracking.flight import trace_flight
from videoproc.training.own_tracks import track_video
from videoproc.training.scoring import Counts, shuttle_counts
from videoproc.training.shuttle_data import shuttle_labels
from videoproc.training.sources import read_rows


def main(data: Path, split: str = "test") -> None:
    labels, counts = shuttle_labels(data / "rallies/shuttle.csv"), Counts()
    for clip in read_rows(data / "rallies/clips.csv"):
        if clip["split"] == split and clip["video"] in labels:
            path = data / "rallies" / clip["video"]
            seen, frames = track_video(path, Models()), range(index_video(path).frame_count)
            path_px = trace_flight(seen.time_s, seen.spots)
            # A repeated frame is not tracked: it has the place of the frame that it repeats.
            found = path_px[np.maximum(np.searchsorted(seen.frame, frames, side="right") - 1, 0)]
            labelled = np.array([labels[clip["video"]].get(n, (np.nan, np.nan)) for n in frames])
            counts += shuttle_counts(found, labelled)
    print(f"shuttle F1 within 10 px: {counts}")


if __name__ == "__main__":
    typer.run(main)
