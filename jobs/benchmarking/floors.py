"""What our work is measured against: decoding just the frames that it needs, or encoding them."""

import os
import time
from collections import defaultdict
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any
from unittest.mock import patch

import av

import videoproc
from videoproc.batch.cluster import Tasks, task_name
from videoproc.media.clips import X264
from videoproc.media.container import open_video
from videoproc.media.frames import decode_chunk
from videoproc.media.index import index_video
from videoproc.play.highlights import LEAD_IN_S, REACTION_S
from videoproc.records.video import Chunk
from videoproc.scenes.survey import plan_survey

_STAGES = {"index_video": "index", "survey_part": "survey", "read": "track", "track": "track"}


def _decode(chunks: Sequence[Chunk], encode: bool = False) -> None:
    with open_video(chunks[0].path) as (container, stream):
        encoder = av.CodecContext.create("libx264", "w")
        assert isinstance(encoder, av.VideoCodecContext)
        source = stream.codec_context
        encoder.width, encoder.height, encoder.pix_fmt = source.width, source.height, "yuv420p"
        encoder.time_base, encoder.framerate = stream.time_base, stream.guessed_rate
        encoder.options, encoder.thread_type = dict(X264), "FRAME"
        for _, frame in (own for chunk in chunks for own in decode_chunk(container, stream, chunk)):
            if encode:
                frame.pict_type = av.video.frame.PictureType.NONE
                encoder.encode(frame)
        if encode:
            encoder.encode(None)


def _on_all_cores_s(jobs: list[list[Chunk]], encode: bool = False) -> float:
    jobs = sorted(jobs, key=lambda chunks: -len(chunks[0].pts))
    with ProcessPoolExecutor(os.cpu_count()) as pool:
        began = time.perf_counter()
        list(pool.map(_decode, jobs, [encode] * len(jobs)))
        return time.perf_counter() - began


def _spans(video: Path, spans_s: Sequence[tuple[float, float]]) -> list[list[Chunk]]:
    index = index_video(video)
    return [[index.chunk(index.frame_at(a), index.frame_at(b) + 1)] for a, b in spans_s]


def encoder_s(video: Path, rallies: Sequence[videoproc.Rally]) -> float:
    """Return how long the decoder and x264 take over the rallies' clips, with no sound or files."""
    spans_s = [(rally.start_s - LEAD_IN_S, rally.end_s + REACTION_S) for rally in rallies]
    return _on_all_cores_s(_spans(video, spans_s), encode=True)


def stage_lines(video: Path, out: Path) -> Iterator[str]:
    """Yield each stage's wall time, beside that of decoding the keyframes or the rallies alone."""
    taken_s: dict[str, float] = defaultdict(float)
    run = Tasks.run

    def timed(tasks: Tasks, calls: Sequence[tuple[Any, ...]], share: float) -> list[Any]:
        tasks.cluster.client()
        began, results = time.perf_counter(), run(tasks, calls, share)
        name = task_name(calls[0]) if calls else ""
        taken_s[_STAGES.get(name, "read the play")] += time.perf_counter() - began
        return results

    with patch.object(Tasks, "run", timed):
        began, found = time.perf_counter(), videoproc.analyze(video, out, clips="none")
        taken_s["start, write and stop"] = time.perf_counter() - began - sum(taken_s.values())
    floors_s = {
        "survey": _on_all_cores_s([chunks for chunks, _ in plan_survey(index_video(video))]),
        "track": _on_all_cores_s(_spans(video, [(r.start_s, r.end_s) for r in found.rallies])),
    }
    for stage, wall_s in taken_s.items():
        yield f"{stage}: {wall_s:.1f} s" + f"; floor {floors_s.get(stage, 0):.1f} s" * (
            stage in floors_s
        )
