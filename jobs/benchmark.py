"""Time `videoproc analyze` beside PySceneDetect on one video, and measure the workers' memory.

PySceneDetect brings its own OpenCV, so install it in another environment and name its command.
"""

import os
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import psutil
import typer

_POLL_S = 0.1


def _measure(command: list[str | Path]) -> tuple[float, float]:
    """Return a command's wall time in seconds, and the most megabytes that one process held."""
    began, peak = time.perf_counter(), 0
    with psutil.Popen(command, stdout=subprocess.DEVNULL) as process:
        while True:
            with suppress(psutil.NoSuchProcess):
                peak = max(
                    peak,
                    *(p.memory_info().rss for p in [process, *process.children(recursive=True)]),
                )
            with suppress(psutil.TimeoutExpired):
                if process.wait(_POLL_S):
                    raise SystemExit(f"failed: {' '.join(map(str, command))}")
                return time.perf_counter() - began, peak / 1e6


def main(video: Path, scenedetect: str = "scenedetect", repeats: int = 3) -> None:
    ours: list[str | Path] = [sys.executable, "-m", "videoproc"]
    commands: dict[str, list[str | Path]] = {
        "scenedetect detect-adaptive": [scenedetect, "-q", "-i", video, "detect-adaptive"],
        "analyze --clips none": [*ours, "analyze", video, "--clips", "none"],
        "analyze": [*ours, "analyze", video],
        "shots": [*ours, "shots", video],
    }
    runs: dict[str, list[tuple[float, float]]] = {name: [] for name in commands}
    for _ in range(repeats):
        for name, command in commands.items():
            with tempfile.TemporaryDirectory() as out:
                runs[name].append(
                    _measure(command if command[0] == scenedetect else [*command, "-o", out])
                )
    medians_s = [statistics.median(wall_s for wall_s, _ in own) for own in runs.values()]
    print(f"{video.name}, {os.cpu_count()} cores, median of {repeats}")
    for (name, own), wall_s in zip(runs.items(), medians_s, strict=True):
        peak_mb = max(megabytes for _, megabytes in own)
        print(
            f"{name:<30}{wall_s:6.1f} s  ratio {wall_s / medians_s[0]:.2f}  "
            f"largest process {peak_mb:.0f} MB"
        )


if __name__ == "__main__":
    typer.run(main)
