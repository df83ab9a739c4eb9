"""The whole job: every video, side by side on one cluster, each failing alone."""

from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from distributed import KilledWorker

from videoproc.batch.cluster import connect
from videoproc.batch.discovery import find_videos
from videoproc.batch.job import Job
from videoproc.batch.pipeline import VideoRun
from videoproc.errors import UsageError, VideoError
from videoproc.models.store import Models
from videoproc.records.results import Analysis, Rally, Stroke, Video
from videoproc.results.files import mark_output
from videoproc.results.tables import write_table

PathLike = str | Path
Progress = Callable[[float], None]


def _cause(error: Exception) -> str:
    if isinstance(error, VideoError | UsageError):
        return str(error)
    if isinstance(error, KilledWorker):
        return "the decoder crashed or ran out of memory, on every try"
    return f"{type(error).__name__}: {error}"


def _run(job: Job, work: Callable[[VideoRun], Analysis], progress: Progress | None) -> Analysis:
    videos = find_videos(job.paths, job.out)
    models = Models(job.models.absolute()) if job.models else Models()
    if job.models:
        models.check()
    try:
        mark_output(job.out)
    except OSError as error:
        raise UsageError(f"{job.out}: cannot write here: {error.strerror}") from error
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
            return work(VideoRun(client, name, videos[name], job.out.absolute(), models, advance))
        except Exception as error:  # whatever is wrong with one video, the others must finish
            return Analysis((Video(video=name, status="failed", message=_cause(error)),))
        finally:
            advance(1)

    with connect(job.workers, job.scheduler) as client:
        # These threads only wait for the cluster. Twice its size keeps every worker fed.
        pool = ThreadPoolExecutor(2 * sum(client.nthreads().values()))
        try:
            return Analysis.join(list(pool.map(one, videos)))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)


def analyze(
    paths: PathLike | Iterable[PathLike],
    out: PathLike,
    *,
    clips: str = "highlights",
    workers: int | None = None,
    scheduler: str | None = None,
    models: PathLike | None = None,
    progress: Progress | None = None,
) -> Analysis:
    """Find the rallies and strokes in videos, or in folders of them, and write tables and clips.

    A video that cannot be read gets `status="failed"` and a message; a wrong call raises
    `UsageError`. `progress` is called, from other threads, with the share of the work done.

    >>> [stroke.type for stroke in analyze("sample_videos", "out").strokes]  # doctest: +SKIP
    """
    given = [paths] if isinstance(paths, PathLike) else paths
    job = Job(
        [*map(Path, given)], Path(out), clips, workers, scheduler, Path(models) if models else None
    )
    analysis = _run(job, lambda video: video.analyze(clips), progress)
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
    return _run(
        Job([Path(video)], Path(out), workers=workers, scheduler=scheduler),
        VideoRun.shots,
        progress,
    )
