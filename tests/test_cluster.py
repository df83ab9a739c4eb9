"""Runs on a real `dask scheduler` and real `dask worker` processes, on loopback."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from distributed import Client

import videoproc
from media import SAMPLE, SAMPLES

DASK = Path(sys.executable).with_name("dask")
LOOPBACK = ["--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"]
TABLES = ["strokes.csv", "rallies.csv", "videos.csv", f"{SAMPLE.name}/shots.csv"]


@contextmanager
def cluster(folder, workers, env=None):
    """Yield the scheduler's address and the workers' processes."""
    file = folder / "scheduler.json"
    commands = [
        ["scheduler", "--port", "0"],
        *[["worker", "--nthreads", "1", "--no-nanny"]] * workers,
    ]
    processes = [
        subprocess.Popen(
            [DASK, *words, *LOOPBACK, "--scheduler-file", file],
            stderr=subprocess.DEVNULL,
            cwd=folder,
            env=os.environ | (env or {}),
        )
        for words in commands
    ]
    try:
        with Client(scheduler_file=str(file), set_as_default=False, timeout=60) as client:
            client.wait_for_workers(workers, timeout=60)
        yield json.loads(file.read_text())["address"], processes[1:]
    finally:
        for process in processes:
            process.kill()
            process.wait()


def same_tables(one, other):
    return all((one / table).read_bytes() == (other / table).read_bytes() for table in TABLES)


def test_the_tables_are_the_same_though_a_worker_is_killed(demo, tmp_path):
    with cluster(tmp_path, 2) as (address, workers):

        def kill_midway(share):
            if share > 0.2:
                time.sleep(0.2)
                workers[0].kill()

        videoproc.analyze(SAMPLES, tmp_path / "out", scheduler=address, progress=kill_midway)
        assert workers[0].poll() is not None
    assert same_tables(tmp_path / "out", demo[0])


@pytest.mark.parametrize("workers", [1, 3])
def test_the_tables_are_the_same_for_any_number_of_workers(demo, tmp_path, workers):
    videoproc.analyze(SAMPLES, tmp_path, workers=workers)
    assert same_tables(tmp_path, demo[0])


def test_a_worker_with_another_version_is_refused(tmp_path):
    other = shutil.copytree(Path(videoproc.__file__).parent, tmp_path / "other/videoproc")
    with (other / "errors.py").open("a") as source:
        source.write("# a later release\n")
    with (
        cluster(tmp_path, 1, {"PYTHONPATH": str(other.parent)}) as (address, _),
        pytest.raises(videoproc.UsageError, match="another version of videoproc"),
    ):
        videoproc.analyze(SAMPLES, tmp_path / "out", scheduler=address)


@pytest.mark.skipif(sys.platform != "linux", reason="needs a path that differs between processes")
def test_a_path_that_a_worker_cannot_see_is_refused(tmp_path, monkeypatch):
    monkeypatch.chdir(SAMPLES)
    with (
        cluster(tmp_path, 1) as (address, _),
        pytest.raises(videoproc.UsageError, match=f"cannot see .*{SAMPLE.name}"),
    ):
        videoproc.analyze(f"/proc/self/cwd/{SAMPLE.name}", tmp_path / "out", scheduler=address)
