"""Ending a worker whose decoder hangs. Nothing can interrupt FFmpeg, so the process must go."""

import faulthandler
import os
import time
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import IO


@dataclass(slots=True)
class _Watch:
    limit_s: float
    sink: IO[str]
    due_s: float = 0.0


_watch: ContextVar[_Watch | None] = ContextVar("watch", default=None)


@contextmanager
def watching(limit_s: float) -> Iterator[None]:
    """Within this, exit the process if an open video gives no packet for so long."""
    with open(os.devnull, "w") as sink:  # noqa: PTH123
        token = _watch.set(_Watch(limit_s, sink))
        try:
            yield
        finally:
            rest()
            _watch.reset(token)


def pulse() -> None:
    """Say that a video is being read, and is getting on."""
    if (watch := _watch.get()) and (now_s := time.monotonic()) > watch.due_s:
        watch.due_s = now_s + watch.limit_s / 10
        faulthandler.dump_traceback_later(watch.limit_s, file=watch.sink, exit=True)


def rest() -> None:
    """Say that no video is being read."""
    if watch := _watch.get():
        watch.due_s = 0.0
        faulthandler.cancel_dump_traceback_later()
