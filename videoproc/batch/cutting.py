"""Which clips a video's folder should hold, and the tasks that cut them."""

from collections.abc import Sequence
from contextlib import ExitStack
from dataclasses import dataclass, replace
from itertools import groupby

from videoproc.batch.cache import code_key, key_of
from videoproc.batch.job import Wishes
from videoproc.batch.pipeline import VideoRun
from videoproc.batch.windows import Tracked, joined, touching
from videoproc.media.clips import Clip, cut_clips, join_clips
from videoproc.play.highlights import LEAD_IN_S, REACTION_S
from videoproc.records.play import Findings
from videoproc.records.results import Analysis, Stroke
from videoproc.records.tracks import PictureTracks
from videoproc.records.video import Chunk, VideoIndex
from videoproc.results.folder import Folder
from videoproc.results.overlay import Overlay
from videoproc.results.words import clock, rally_title, stroke_title
from videoproc.tracking.stretches import picture_tracks

_BEFORE_STROKE_S, _AFTER_STROKE_S = 1.5, 1.5


@dataclass(frozen=True, slots=True)
class _Cut:
    """A clip, named for its time, so that it is still good when the rallies are numbered anew."""

    name: str
    clip: Clip
    title: str
    strokes: Sequence[Stroke]  # to name on it

    @property
    def start_s(self) -> float:
        return float(self.clip.chunk.time_s[0])


def _cut(
    kind: str,
    at_s: float,
    span_s: tuple[float, float],
    title: str,
    strokes: list[Stroke],
    index: VideoIndex,
) -> _Cut:
    hours, minutes, seconds, rest = clock(at_s)
    first, stop = index.frame_at(span_s[0] + 0.001), index.frame_at(span_s[1] + 0.001) + 1
    name = f"clips/{kind}_{hours:02}h{minutes:02}m{seconds:02}.{rest:03}s.mp4"
    return _Cut(name, Clip(index.chunk(first, stop), float(index.time_s[stop])), title, strokes)


def _planned(
    rows: Analysis, index: VideoIndex, wishes: Wishes
) -> tuple[dict[object, _Cut], list[_Cut]]:
    """Return every clip, by the row that it shows, and those of the reel."""
    cuts: dict[object, _Cut] = {}
    reel = []
    for rally, strokes in rows.by_rally():
        title = rally_title(rally, rows.videos[0])
        if wishes.clips == "strokes":
            for stroke in filter(wishes.picks.wants, strokes):
                if (at_s := stroke.time_s) is not None:
                    span_s = (at_s - _BEFORE_STROKE_S, at_s + _AFTER_STROKE_S)
                    cuts[stroke] = _cut(
                        "stroke", at_s, span_s, f"{stroke_title(stroke)} ({title})", strokes, index
                    )
                    reel.append(cuts[stroke])
        elif wishes.clips == "all" or (wishes.clips == "highlights" and rally.highlight_rank):
            span_s = (rally.start_s - LEAD_IN_S, rally.end_s + REACTION_S)
            cuts[rally] = _cut("rally", rally.start_s, span_s, title, strokes, index)
            reel += [cuts[rally]] * bool(rally.highlight_rank)
            if (
                wishes.picks.with_replay
                and rally.highlight_rank
                and rally.replay_start_s
                and rally.replay_end_s
            ):
                span_s = (rally.replay_start_s, rally.replay_end_s)
                cuts[span_s] = _cut(
                    "replay", span_s[0], span_s, f"Replay of rally {rally.rally}", [], index
                )
                reel.append(cuts[span_s])
    return cuts, reel


def _write_clips(
    chunk: Chunk, cuts: list[tuple[_Cut, str]], tracked: list[Tracked], folder: Folder
) -> None:
    parts = [*picture_tracks(joined(tracked, chunk.time_s[0] - 1, chunk.time_s[-1] + 1))]
    strokes = [*{stroke: None for cut, _ in cuts for stroke in cut.strokes}]
    with ExitStack() as stack:
        clips = [
            (cut.clip, stack.enter_context(folder.placing(cut.name, key))) for cut, key in cuts
        ]
        cut_clips(chunk, clips, Overlay(PictureTracks.join(parts), strokes) if parts else None)


def _write_reel(chapters: list[tuple[str, str]], name: str, source: str, folder: Folder) -> None:
    with folder.placing(name, source) as partial:
        join_clips([(folder.path / clip, title) for clip, title in chapters], partial)


def write_clips(
    run: VideoRun, findings: Findings, rows: Analysis, wishes: Wishes, folder: Folder, share: float
) -> tuple[Analysis, list[str]]:
    """Cut the clips that the folder lacks. Return the rows with their clips, and all names."""
    index = findings.index
    cuts, reel = _planned(rows, index, wishes)
    sources = {
        cut.name: key_of(
            code_key(),
            findings.content,
            cut.clip.chunk.frames,
            wishes.overlay
            and (run.models.key(), [(s.time_s, s.side, s.type) for s in cut.strokes]),
        )
        for cut in cuts.values()
    }
    missing = {c.name: c for c in cuts.values() if not folder.holds(c.name, sources[c.name])}
    tracked = run.tracked(findings) if missing and wishes.overlay else []
    calls = []
    # Clips that begin in one GOP share a pass over it, however long it is.
    in_order = sorted(missing.values(), key=lambda cut: cut.start_s)
    for _, own in groupby(in_order, lambda cut: cut.clip.chunk.key_pts):
        group = [(cut, sources[cut.name]) for cut in own]
        stop = max(cut.clip.chunk.frames.stop for cut, _ in group)
        chunk = index.chunk(group[0][0].clip.chunk.first_frame, stop)
        calls.append(
            (_write_clips, chunk, group, touching(tracked, *chunk.time_s[[0, -1]]), folder)
        )
    run.tasks.run(sorted(calls, key=lambda call: -len(call[1].pts)), share)

    cuts = {row: cut for row, cut in cuts.items() if (folder.path / cut.name).exists()}
    names = [cut.name for cut in cuts.values()]
    if chapters := [(cut.name, cut.title) for cut in reel if cut.name in names]:
        names.append("strokes.mp4" if wishes.clips == "strokes" else "highlights.mp4")
        source = key_of(chapters, [sources[name] for name, _ in chapters])
        if not folder.holds(names[-1], source):
            _write_reel(chapters, names[-1], source, folder)
    rallies = (
        replace(r, clip=f"{run.name}/{cuts[r].name}", clip_start_s=round(cuts[r].start_s, 3))
        if r in cuts
        else r
        for r in rows.rallies
    )
    strokes = (
        replace(s, clip=f"{run.name}/{cuts[s].name}") if s in cuts else s for s in rows.strokes
    )
    return replace(rows, rallies=tuple(rallies), strokes=tuple(strokes)), names
