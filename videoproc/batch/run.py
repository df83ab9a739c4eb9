"""The whole jobs: `analyze` and `shots`."""

import logging
from collections.abc import Iterable
from pathlib import Path

from videoproc.batch.cache import VideoCache, code_key, key_of
from videoproc.batch.discovery import find_videos
from videoproc.batch.each import Progress, run_each
from videoproc.batch.job import Job, Wishes
from videoproc.batch.options import PathLike, chosen, export_formats, length_s
from videoproc.batch.outputs import write_analysis, write_shots
from videoproc.batch.own_models import own_classifier
from videoproc.batch.pipeline import VideoRun
from videoproc.errors import UsageError
from videoproc.models.network import DEVICES
from videoproc.models.store import Models
from videoproc.play.highlights import Picks
from videoproc.records.results import Analysis, Rally, Stroke, Video
from videoproc.results.corrections import read_corrections
from videoproc.results.files import stamp
from videoproc.results.folder import Folder
from videoproc.results.match_file import read_match
from videoproc.results.report import write_index
from videoproc.results.root import claimed, way_to
from videoproc.results.tables import write_table


def _as_rows(result: Analysis | Video) -> Analysis:
    return Analysis((result,)) if isinstance(result, Video) else result


def _analyze(job: Job, wishes: Wishes, models: Models, progress: Progress | None) -> Analysis:
    videos, out = find_videos(job.paths, job.out), job.out.absolute()
    matches = {name: read_match(path) for name, path in videos.items()}
    fixes = read_corrections(job.out, videos, models.stroke_types())
    settings = (code_key(), models.key(), wishes)
    keys = {
        name: key_of(settings, stamp(path), path, way_to(path, out), matches[name], fixes[name])
        for name, path in videos.items()
    }

    removed: set[str] = set()

    def work(run: VideoRun) -> Analysis:
        run.cache.outcome.path.unlink(missing_ok=True)  # its files are about to change
        folder = Folder(out / run.name)
        rows, files = write_analysis(run, folder, matches[run.name], fixes[run.name], wishes)
        removed.update(folder.keep_only(files))
        run.cache.outcome.store((keys[run.name], files, rows))
        return rows

    with claimed(job.out, videos) as top:
        found = {}
        for name in videos:
            key, files, rows = VideoCache.of(out, name).outcome.load() or (None, (), None)
            if rows and key == keys[name] and all((out / name / file).exists() for file in files):
                found[name] = rows
        if new := {name: path for name, path in videos.items() if name not in found}:
            found |= zip(
                new, map(_as_rows, run_each(job, new, models, work, progress)), strict=True
            )
        analysis = Analysis.join([found[name] for name in videos])
        write_table(top, Stroke, analysis.strokes)
        write_table(top, Rally, analysis.rallies)
        write_table(top, Video, analysis.videos)
        write_index(top, analysis)
    # Single clips and keyframes come and go with every correction.
    if missed := sorted(n for n in removed if not n.startswith(("clips/", "keyframes/"))):
        logging.getLogger("videoproc").warning(
            "Removed, since this call does not give them: %s", ", ".join(missed)
        )
    return analysis


def analyze(
    paths: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    clips: str = "highlights",
    top: int | None = None,
    length: str | float | None = None,
    player: str | None = None,
    stroke: str | None = None,
    with_replay: bool = False,
    overlay: bool = False,
    export: str | Iterable[str] = (),
    workers: int | None = None,
    scheduler: str | None = None,
    models: PathLike | None = None,
    device: str = "cpu",
    progress: Progress | None = None,
) -> Analysis:
    """Find the rallies and strokes in videos, or in folders of them, and write all the results.

    A video that cannot be read gets `status="failed"` and a message; a wrong call raises
    `UsageError`. `progress` is called, from other threads, with the share of the work done.

    >>> [stroke.type for stroke in analyze("sample_videos", "out").strokes]  # doctest: +SKIP
    """
    given = [paths] if isinstance(paths, PathLike) else paths
    job = Job([*map(Path, given)], Path(out), workers, scheduler)
    networks = Models.checked(models, chosen("device", device, DEVICES))
    if networks.own_classifier():
        own_classifier(networks, "video")
    if not scheduler:
        networks.check_device()
    if top is not None and top < 1:
        raise UsageError(f"top is {top}, but must be 1 or more")
    stroke = stroke and chosen("stroke", stroke, networks.stroke_types())
    picks = Picks(top, length_s(length), player and " ".join(player.split()), stroke, with_replay)
    clips = chosen("clips", clips, ("highlights", "all", "strokes", "none"))
    return _analyze(job, Wishes(clips, picks, overlay, export_formats(export)), networks, progress)


def shots(
    video: PathLike,
    out: PathLike,
    *,
    workers: int | None = None,
    scheduler: str | None = None,
    progress: Progress | None = None,
) -> Analysis:
    """List every shot of a video to the frame, and write the table and the keyframes.

    >>> [shot.view for shot in shots("match.mp4", "out").shots]  # doctest: +SKIP
    """

    def work(run: VideoRun) -> Analysis:
        run.cache.outcome.path.unlink(missing_ok=True)  # its shots are about to change
        return write_shots(run, Folder(job.out.absolute() / run.name))

    job = Job([Path(video)], Path(out), workers, scheduler)
    with claimed(job.out, videos := find_videos(job.paths, job.out)):
        return Analysis.join([*map(_as_rows, run_each(job, videos, Models(), work, progress))])
