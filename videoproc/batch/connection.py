"""Starting a Dask cluster on this machine, or joining one that is running."""

import gc
import logging
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from multiprocessing import resource_tracker
from pathlib import Path
from types import ModuleType
from unittest.mock import patch

import dask
from distributed import Client, LocalCluster

from videoproc.batch.cache import code_key
from videoproc.errors import UsageError
from videoproc.models.network import runtime
from videoproc.models.store import Models

_CONNECT_TIMEOUT_S = 10
_WORKER_TIMEOUT_S = 20
_WORKER_MEMORY = "8GB"  # or all that the machine has, if that is less
# A long video's index and samples are tens of megabytes, and are sent once.
_SETTINGS: dict[str, object] = {"distributed.admin.large-graph-warning-threshold": "1GB"}
_LOCAL_SETTINGS = _SETTINGS | {
    "distributed.worker.multiprocessing-method": "spawn",  # whatever the user's Dask is set to
    # Dask's default returns each frame's memory to the system, only to ask for it again.
    "distributed.nanny.pre-spawn-environ.MALLOC_TRIM_THRESHOLD_": None,
    "distributed.nanny.pre-spawn-environ.OPENCV_FOR_THREADS_NUM": 1,
    # Dask's watch over itself would take a twentieth of two cores.
    "distributed.worker.profile.enabled": False,
    "distributed.admin.tick.interval": "1s",
    "distributed.admin.system-monitor.interval": "5s",
    "distributed.admin.system-monitor.disk": False,
    "distributed.admin.system-monitor.gil.enabled": False,
    "distributed.worker.memory.monitor-interval": "500ms",
    "distributed.scheduler.active-memory-manager.start": False,
    "distributed.worker.memory.pause": False,  # nothing here would ever wake it
    "distributed.scheduler.http.routes": [],
    "distributed.worker.http.routes": [],
}


def _worker_fault(code: str, paths: list[Path], models: Models, model_key: str) -> str | None:
    """Say what keeps this worker from giving the same results as the caller's machine."""
    if unseen := [path for path in paths if not path.exists()]:
        return f"cannot see {unseen[0]}, which must have the same path on every worker"
    if code_key() != code or models.key() != model_key:
        return "has another version of videoproc, or other models"
    try:
        models.check_device()
    except UsageError as error:
        return f"cannot do the job: {error}"
    return None


def _check_workers(client: Client, paths: list[Path], models: Models) -> None:
    try:
        client.wait_for_workers(1, timeout=_WORKER_TIMEOUT_S)
    except TimeoutError as error:
        raise UsageError("the Dask scheduler has no workers") from error
    faults = client.run(_worker_fault, code_key(), paths, models, models.key(), on_error="return")
    for worker, fault in faults.items():
        if isinstance(fault, Exception):
            fault = f"lacks this version of videoproc ({fault})"
        if fault:
            raise UsageError(f"the Dask worker at {worker} {fault}")


@contextmanager
def _main_hidden() -> Iterator[None]:
    """Keep new workers from running the caller's script again, as spawned processes would."""
    main, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = main


def _hold_interrupts() -> None:
    """Block Ctrl-C in this thread, and so in the workers it starts, from their first moment."""
    if os.name == "posix":
        resource_tracker.ensure_running()  # starting it later would unblock the signal
        signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGINT})


def _prepare_worker() -> None:
    # Ctrl-C reaches the workers too, but the caller stops them, and without tracebacks.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # All load these at once, or each would in its turn keep the others waiting.
    runtime()
    import_module("videoproc.batch.pipeline")
    gc.freeze()  # or the collector would walk every module, again and again and at exit


@contextmanager
def local_cluster(workers: int) -> Iterator[Client]:
    """Yield a client of single-threaded worker processes, on loopback, that end with it.

    Enter it from a thread other than the main one, which must still hear Ctrl-C.
    """
    _hold_interrupts()
    with (
        dask.config.set(_LOCAL_SETTINGS),
        patch.dict(os.environ),  # Dask sets its workers' variables in this process too
        _main_hidden(),
        LocalCluster(
            n_workers=workers,
            memory_limit=_WORKER_MEMORY,
            threads_per_worker=1,
            host="127.0.0.1",
            dashboard_address="127.0.0.1:0",
            scheduler_kwargs={"dashboard": False},
            silence_logs=logging.CRITICAL,
        ) as cluster,
        Client(cluster, set_as_default=False) as client,
    ):
        client.register_worker_callbacks(_prepare_worker)
        yield client


@contextmanager
def running_cluster(address: str, paths: list[Path], models: Models) -> Iterator[Client]:
    """Yield a client of a scheduler whose workers have this program and can see these paths."""
    try:
        client = Client(address, timeout=_CONNECT_TIMEOUT_S, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UsageError(f"no Dask scheduler at {address}: {error}") from error
    with client, dask.config.set(_SETTINGS):
        _check_workers(client, paths, models)
        yield client
