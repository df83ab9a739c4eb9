"""Running calls on a Dask cluster, so that one which brings a worker down costs only its video."""

from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, ExitStack
from dataclasses import dataclass
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any
from uuid import uuid4

import dask.config

from videoproc.errors import UsageError, VideoError
from videoproc.media.watchdog import watching

if TYPE_CHECKING:
    from distributed import Client, Future

_HANG_S, _FETCH_S = 60, 15
_TRIES = 2  # the first may have been on a worker that was lost for another reason
_MAX_LOSSES = 8  # times that a task may be lost with a worker, through no fault of its own


class Cluster:
    """Connects when it is first needed, since a run that only applies corrections never does."""

    def __init__(self, connect: Callable[[], AbstractContextManager["Client"]]) -> None:
        self._connect: Callable[[], AbstractContextManager[Client]] | None = connect
        self._client: Client | None = None
        self._stack, self._lock = ExitStack(), Lock()

    def client(self) -> "Client":
        with self._lock:
            if connect := self._connect:
                self._connect = None
                self._client = self._stack.enter_context(connect())
            if self._client is None:
                raise UsageError("the Dask cluster could not be started, or has been stopped")
            return self._client

    def close(self) -> None:
        with self._lock:
            self._connect = self._client = None
            self._stack.close()


def task_name(call: tuple[Any, ...]) -> str:
    """Return the name of a call's function, or of the function that it is given to run."""
    return [*filter(callable, call)][-1].__name__


class _Call:
    """A function with its arguments, in which Dask should not look for futures or graphs.

    Dask blames a worker's death on every task that was waiting there. So each call counts, in a
    file, how often it has itself begun without ending.
    """

    def __init__(self, attempts: Path, function: Callable[..., Any], *arguments: Any) -> None:
        self.name = task_name((function, *arguments))
        self._count, self._function, self._arguments = attempts / uuid4().hex, function, arguments

    def __call__(self) -> Any:
        self._count.parent.mkdir(parents=True, exist_ok=True)
        marks = [self._count.with_suffix(f".{attempt}") for attempt in range(_TRIES)]
        if marks[-1].exists():
            raise VideoError("the decoder crashed, hung or ran out of memory, on every try")
        (mark := next(own for own in marks if not own.exists())).touch()
        try:
            with watching(dask.config.get("videoproc.hang-s", _HANG_S)):
                return self._function(*self._arguments)
        except VideoError as error:
            failure: Exception = VideoError(str(error))
        except OSError as error:
            failure = OSError(error.errno, error.strerror or str(error), error.filename)
        finally:
            mark.unlink(missing_ok=True)
        raise failure  # without its cause: PyAV's errors do not survive pickling


@dataclass(frozen=True, slots=True)
class Tasks:
    """Runs one video's tasks, and tells `advance` of each share of its work that gets done."""

    cluster: Cluster
    attempts: Path
    advance: Callable[[float], None]

    def run(self, calls: Sequence[tuple[Any, ...]], share: float) -> list[Any]:
        """Return the results of calls, each a function followed by its arguments, in order."""
        if not calls:
            self.advance(share)
            return []
        from distributed import KilledWorker, as_completed

        client = self.cluster.client()
        waiting = as_completed(loop=client.loop)
        running: dict[Future, tuple[int, _Call]] = {}
        results: dict[int, Any] = {}
        losses: Counter[int] = Counter()

        def submit(place: int, call: _Call) -> None:
            running[future := client.submit(call, key=f"{call.name}-{uuid4().hex}")] = place, call
            waiting.add(future)

        try:
            for place, call in enumerate(calls):
                submit(place, _Call(self.attempts, *call))
            for future in waiting:
                place, ended = running.pop(future)
                try:
                    results[place] = future.result(timeout=_FETCH_S)
                    self.advance(share / len(calls))
                except (KilledWorker, TimeoutError) as error:
                    if future.status == "error" and not isinstance(error, KilledWorker):
                        raise  # the task's own, as from a network drive that does not answer
                    losses[place] += 1
                    if losses[place] > _MAX_LOSSES:
                        raise VideoError(
                            "the workers that took it were lost, again and again"
                        ) from None
                    submit(place, ended)
                future.release()
            return [results[place] for place in range(len(calls))]
        finally:
            for future in running:
                future.release()
