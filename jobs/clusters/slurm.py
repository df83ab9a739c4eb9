"""Analyse an archive on a SLURM cluster. Needs `pip install dask-jobqueue`.

Run it from an environment, and with folders, that every node sees under the same paths.
"""

from pathlib import Path

import typer
from dask_jobqueue import SLURMCluster

import videoproc


def main(
    videos: Path, out: Path, queue: str, jobs: int = 4, cores: int = 16, hours: int = 8
) -> None:
    with SLURMCluster(
        queue=queue,
        n_workers=jobs * cores,
        cores=cores,
        processes=cores,
        memory=f"{cores} GB",
        walltime=f"{hours}:00:00",
        job_script_prologue=[
            "export OPENCV_FOR_THREADS_NUM=1",
            "export MALLOC_TRIM_THRESHOLD_=100000000 MALLOC_MMAP_THRESHOLD_=30000000",
        ],
        scheduler_options={"dashboard_address": "127.0.0.1:0"},
    ) as cluster:
        cluster.wait_for_workers(cores)
        analysis = videoproc.analyze(videos, out, scheduler=cluster.scheduler_address)
    raise typer.Exit(any(video.status != "done" for video in analysis.videos))


if __name__ == "__main__":
    typer.run(main)
