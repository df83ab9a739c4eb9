"""What a command costs."""

import os
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass

import psutil

_POLL_S = 0.25


@dataclass(frozen=True, slots=True)
class Cost:
    wall_s: float
    cpu_s: float
    first_cpu_s: float  # of the command's own process, which holds the scheduler
    peak_mb: float  # of its largest process

    def __str__(self) -> str:
        return (
            f"{self.wall_s:.1f} s ({self.cpu_s:.0f} CPU-s, "
            f"{self.first_cpu_s:.0f} in the first process; {self.peak_mb:.0f} MB)"
        )


def measure(command: Sequence[object]) -> Cost:
    words, peak, own_s = [*map(str, command)], 0, 0.0
    began, began_cpu_s = time.perf_counter(), sum(os.times()[2:4])
    with psutil.Popen(words, stdout=subprocess.DEVNULL) as process:
        while True:
            with suppress(psutil.NoSuchProcess):
                own_s = sum(process.cpu_times()[:2])
                peak = max(peak, *(p.memory_info().rss for p in [process, *process.children(True)]))
            with suppress(psutil.TimeoutExpired):
                if process.wait(_POLL_S):
                    raise SystemExit(f"failed: {' '.join(words)}")
                cpu_s = sum(os.times()[2:4]) - began_cpu_s
                return Cost(time.perf_counter() - began, cpu_s, own_s, peak / 1e6)
