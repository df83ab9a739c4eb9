"""The Dask cluster: our own on this machine, or one that is already running."""

import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from types import ModuleType
from unittest.mock import patch

import dask
from distributed import Client, LocalCluster

from videoproc.errors import UsageError

_CONNECT_TIMEOUT_S = 10
_LOCAL_SETTINGS: dict[str, object] = {
    # Dask's default returns each frame's memory to the system, only to ask for it again.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    "distributed.nanny.pre-spawn-environ.OPENCV_FOR_THREADS_NUM": 1,
    "distributed.worker.profile.enabled": False,
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


@contextmanager
def connect(workers: int | None, scheduler: str | None) -> Iterator[Client]:
    """Yield a client of the scheduler at an address, or of local workers that end with it."""
    if scheduler:
        try:
            client = Client(scheduler, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
        except (OSError, ValueError) as error:
            raise UsageError(f"no Dask scheduler at {scheduler}: {error}") from error
        with client:
            if not client.nthreads():
                raise UsageError(f"the Dask scheduler at {scheduler} has no workers")
            yield client
        return
    with (
        dask.config.set(_LOCAL_SETTINGS),
        patch.dict(os.environ),  # Dask sets its workers' variables in this process too
        _main_hidden(),
        LocalCluster(
            n_workers=workers or dask.system.CPU_COUNT,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        yield client


@contextmanager
def _main_hidden() -> Iterator[None]:
    """Keep new workers from running the caller's script again, as spawned processes would."""
    main = sys.modules["__main__"]
    sys.modules["__main__"] = ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main
