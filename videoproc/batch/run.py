"""The whole job: every video, side by side on one cluster, each failing alone."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from videoproc.batch.cache import VideoCache, code_key, key_of
from videoproc.batch.cluster import Tasks, local_cluster, running_cluster
from videoproc.batch.discovery import find_videos
from videoproc.batch.job import Job
from videoproc.batch.pipeline import VideoRun
from videoproc.errors import UsageError, VideoprocError
from videoproc.models.store import Models
from videoproc.records.results import Analysis, Rally, Stroke, Video
from videoproc.results.files import MARKER, mark_output, stamp
from videoproc.results.tables import write_table

PathLike = str | Path
Progress = Callable[[float], None]


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return ": ".join(str(part) for part in (error.filename, error.strerror) if part)
    return str(error) if isinstance(error, VideoprocError) else f"{type(error).__name__}: {error}"


def _prepared(job: Job) -> tuple[dict[str, Path], Models]:
    """Return the job's videos and models, once they and the output folder are known to do."""
    videos = find_videos(job.paths, job.out)
    models = Models(job.models.absolute(), job.device) if job.models else Models(device=job.device)
    if not job.scheduler:
        models.check_device()
    if job.models:
        models.check()
    try:
        mark_output(job.out)
    except OSError as error:
        raise UsageError(f"{job.out}: cannot write here: {error.strerror}") from error
    return videos, models


def _run_each(
    job: Job,
    videos: dict[str, Path],
    models: Models,
    work: Callable[[VideoRun], Analysis],
    progress: Progress | None,
) -> list[Analysis]:
    out = job.out.absolute()
    sizes = {
        name: path.stat().st_size + 1 if path.is_file() else 1 for name, path in videos.items()
    }
    done, total = dict.fromkeys(videos, 0.0), sum(sizes.values())

    def one(name: str) -> Analysis:
        def advance(share: float) -> None:
            done[name] = min(done[name] + share * sizes[name], sizes[name])
            if progress:
                progress(sum(done.values()) / total)

        try:
            VideoCache.of(out, name).outcome.path.unlink(missing_ok=True)  # its files will change
            return work(VideoRun(Tasks(client, advance), name, videos[name], out, models))
        except Exception as error:  # whatever is wrong with one video, the others must finish
            return Analysis((Video(video=name, status="failed", message=_cause(error)),))
        finally:
            advance(1)

    shared = [
        out / MARKER,
        *filter(Path.exists, [*videos.values(), *([models.folder] if job.models else [])]),
    ]
    with (
        running_cluster(job.scheduler, shared, models)
        if job.scheduler
        else local_cluster(job.workers) as client
    ):
        # These threads only wait for the cluster. Twice its size keeps every worker fed, and a
        # shared cluster may still be growing.
        pool = ThreadPoolExecutor(
            2 * max(sum(client.nthreads().values()), 16 * bool(job.scheduler))
        )
        try:
            return list(pool.map(one, videos))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def _analyze_new(job: Job, progress: Progress | None) -> Analysis:
    """Analyse the videos for which the folder does not hold this very job's results already."""
    videos, models = _prepared(job)
    settings = (code_key(), models.key(), job.clips)
    keys = {name: key_of(settings, stamp(path, strict=True)) for name, path in videos.items()}

    def work(run: VideoRun) -> Analysis:
        analysis = run.analyze(job.clips)
        files = [path.relative_to(run.out).as_posix() for path in (run.out / run.name).rglob("*")]
        VideoCache.of(job.out, run.name).outcome.store((keys[run.name], files, analysis))
        return analysis

    found = {}
    for name in videos:
        key, files, analysis = VideoCache.of(job.out, name).outcome.load() or (None, (), None)
        if analysis and key == keys[name] and all((job.out / file).exists() for file in files):
            found[name] = analysis
    if new := {name: path for name, path in videos.items() if name not in found}:
        found |= zip(new, _run_each(job, new, models, work, progress), strict=True)
    return Analysis.join([found[name] for name in videos])


def analyze(
    paths: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    clips: str = "highlights",
    workers: int | None = None,
    scheduler: str | None = None,
    models: PathLike | None = None,
    device: str = "cpu",
    progress: Progress | None = None,
) -> Analysis:
    """Find the rallies and strokes in videos, or in folders of them, and write tables and clips.

    A video that cannot be read gets `status="failed"` and a message; a wrong call raises
    `UsageError`. `progress` is called, from other threads, with the share of the work done.

    >>> [stroke.type for stroke in analyze("sample_videos", "out").strokes]  # doctest: +SKIP
    """
    given = [paths] if isinstance(paths, PathLike) else paths
    job = Job(
        [*map(Path, given)],
        Path(out),
        clips,
        workers,
        scheduler,
        Path(models) if models else None,
        device,
    )
    analysis = _analyze_new(job, progress)
    write_table(job.out, Stroke, analysis.strokes)
    write_table(job.out, Rally, analysis.rallies)
    write_table(job.out, Video, analysis.videos)
    return analysis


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
    job = Job([Path(video)], Path(out), workers=workers, scheduler=scheduler)
    return Analysis.join(_run_each(job, *_prepared(job), VideoRun.shots, progress))
