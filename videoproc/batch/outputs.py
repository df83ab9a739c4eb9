"""From a video's findings to the files in its folder."""

from collections.abc import Iterator
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path

from videoproc.batch.cutting import write_clips
from videoproc.batch.job import Wishes
from videoproc.batch.looking import picture_path
from videoproc.batch.pipeline import VideoRun
from videoproc.batch.windows import Tracked, Window, plan_windows
from videoproc.play.corrections import correct
from videoproc.play.highlights import Picks, rank_highlights
from videoproc.play.scoresheet import fill_in
from videoproc.records.play import Correction, Findings, Match, Story
from videoproc.records.results import Analysis, Rally, Shot, Stroke
from videoproc.results.exports import FROM_ROWS, exporter
from videoproc.results.folder import Folder
from videoproc.results.report import write_report
from videoproc.results.tables import write_table

_CLIP_SHARES = {"none": 0, "highlights": 0.25, "strokes": 0.25, "all": 0.6}


def _rows(findings: Findings, match: Match, fixes: list[Correction], picks: Picks) -> Analysis:
    video = findings.video
    seen, unplaced = correct(findings.rallies, fixes, video.video, findings.index)
    rallies, strokes = fill_in(seen, match)
    video = replace(
        video, rallies=len(rallies), strokes=len(strokes), player_a=match.near, player_b=match.far
    )
    for fix in unplaced:
        video = video.noting(f"{fix.place}: nothing to correct at {fix.time_s:g} s")
    if not picks.names(match.near) and not picks.names(match.far):
        video = video.noting(
            f"{picks.player} does not play: the players are {match.near} and {match.far}"
        )
    elif picks.stroke and not any(map(picks.wants, strokes)):
        video = video.noting(
            f"no {picks.stroke} was found{f' by {picks.player}' * bool(picks.player)}"
        )
    rows = Analysis((video,), tuple(rallies), tuple(strokes), findings.shots)
    return replace(rows, rallies=tuple(rank_highlights(rows, picks)))


def _with_keyframes(
    run: VideoRun, findings: Findings, rows: Analysis, folder: Folder
) -> tuple[Analysis, list[str]]:
    pictures, names = run.pictures(findings.content), []

    def keyframe(name: str, frame: int | None) -> str | None:
        if frame is None or not picture_path(pictures, frame).exists():
            return None
        names.append(f"keyframes/{name}.jpg")
        folder.put(names[-1], picture_path(pictures, frame).read_bytes())
        return f"{run.name}/{names[-1]}"

    def middle(rally: Rally) -> int | None:
        frame, _ = findings.court_near((rally.start_s + rally.end_s) / 2) or (None, None)
        return (
            frame
            if frame is not None
            and rally.start_s - 3 < findings.index.time_s[frame] < rally.end_s + 3
            else None
        )

    shots = (
        replace(s, keyframe=keyframe(f"shot_{s.shot:04}", s.keyframe_frame)) for s in rows.shots
    )
    rallies = (
        replace(r, keyframe=keyframe(f"rally_{r.rally:03}", middle(r))) for r in rows.rallies
    )
    return replace(rows, shots=tuple(shots), rallies=tuple(rallies)), names


def _export_tracks(kind: str, story: Story, tracked: list[Tracked], folder: Folder) -> list[str]:
    names = []

    def placing(name: str) -> AbstractContextManager[Path]:
        names.append(f"exports/{name}")
        return folder.placing(names[-1])

    exporter(kind)(story, map(Window.sightings, plan_windows(tracked)), placing)
    return names


def _exports(run: VideoRun, story: Story, kinds: tuple[str, ...], folder: Folder) -> Iterator[str]:
    for kind in (own for own in kinds if own in FROM_ROWS):
        for name, content in exporter(kind)(story):
            folder.put(f"exports/{name}", content)
            yield f"exports/{name}"
    if from_tracks := [kind for kind in kinds if kind not in FROM_ROWS]:
        tracked = run.tracked(story.findings)
        for names in run.tasks.run(
            [(_export_tracks, k, story, tracked, folder) for k in from_tracks], 0
        ):
            yield from names


def write_analysis(
    run: VideoRun, folder: Folder, match: Match, fixes: list[Correction], wishes: Wishes
) -> tuple[Analysis, list[str]]:
    """Analyse a video and write its files. Return its rows and the files' names."""
    share = _CLIP_SHARES[wishes.clips]
    findings = run.findings(1 - share)
    rows, keyframes = _with_keyframes(
        run, findings, _rows(findings, match, fixes, wishes.picks), folder
    )
    rows, clips = write_clips(run, findings, rows, wishes, folder, share)
    story = Story(rows, findings, match, fixes, run.models.stroke_types())
    names = [
        *keyframes,
        *clips,
        *_exports(run, story, wishes.export, folder),
        write_table(folder, Shot, rows.shots),
        write_table(folder, Rally, rows.rallies),
        write_table(folder, Stroke, rows.strokes),
    ]
    names.append(write_report(folder, story, names))
    return rows, names


def write_shots(run: VideoRun, folder: Folder) -> Analysis:
    """List a video's shots to the frame, and write their table and keyframes."""
    findings = run.exact_shots()
    rows, names = _with_keyframes(
        run, findings, Analysis((findings.video,), shots=findings.shots), folder
    )
    write_table(folder, Shot, rows.shots)
    folder.keep_only(names, "keyframes/shot_")
    return rows
