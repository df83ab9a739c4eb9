"""Working on many videos side by side on one cluster, each failing alone."""

import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, closing
from pathlib import Path
from typing import TYPE_CHECKING, TypeVar

from dask.system import CPU_COUNT

from videoproc.batch.cache import VideoCache
from videoproc.batch.cluster import Cluster, Tasks
from videoproc.batch.job import Job
from videoproc.batch.pipeline import VideoRun
from videoproc.errors import UsageError, VideoprocError
from videoproc.models.store import SHIPPED, Models
from videoproc.records.results import Video
from videoproc.results.files import drop_partials

if TYPE_CHECKING:
    from distributed import Client

Progress = Callable[[float], None]
Result = TypeVar("Result")


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.strerror:
        return ": ".join(str(part) for part in (error.filename, error.strerror) if part)
    return str(error) if isinstance(error, VideoprocError) else f"{type(error).__name__}: {error}"


def run_each(
    job: Job,
    videos: dict[str, Path],
    models: Models,
    work: Callable[[VideoRun], Result],
    progress: Progress | None,
) -> list[Result | Video]:
    """Return what the work gives for each video, or else its row as a failed one."""
    out, workers = job.out.absolute(), job.workers or CPU_COUNT
    sizes = {
        name: path.stat().st_size + 1 if path.is_file() else 1 for name, path in videos.items()
    }
    done, total = dict.fromkeys(videos, 0.0), sum(sizes.values())

    def connect() -> AbstractContextManager["Client"]:
        from videoproc.batch.connection import local_cluster, running_cluster

        shared = [out, *filter(Path.exists, videos.values()), *{models.folder} - {SHIPPED}]
        return (
            running_cluster(job.scheduler, shared, models)
            if job.scheduler
            else local_cluster(workers)
        )

    def one(name: str) -> Result | Video:
        def advance(share: float) -> None:
            done[name] = min(done[name] + share * sizes[name], sizes[name])
            if progress:
                progress(sum(done.values()) / total)

        cache = VideoCache.of(out, name)
        try:
            shutil.rmtree(cache.attempts, ignore_errors=True)
            for folder in (cache.folder, out / name):
                drop_partials(folder)
            return work(
                VideoRun(Tasks(cluster, cache.attempts, advance), name, videos[name], cache, models)
            )
        except UsageError:
            raise
        except Exception as error:  # whatever is wrong with one video, the others must finish
            return Video(video=name, status="failed", message=_cause(error))
        finally:
            advance(1)

    with closing(Cluster(connect)) as cluster:
        if job.scheduler:  # a shared cluster may still be growing
            workers = max(sum(cluster.client().nthreads().values()), 16)
        # These threads mostly wait for the cluster. Twice its size keeps every worker fed.
        pool = ThreadPoolExecutor(2 * workers)
        try:
            return list(pool.map(one, videos))
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
