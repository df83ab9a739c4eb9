"""Highlight clips and a per-rally stroke table from broadcast badminton."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from videoproc.errors import UsageError, VideoprocError
from videoproc.records.results import Analysis, Rally, Shot, Stroke, Video

if TYPE_CHECKING:
    from videoproc.batch.run import analyze, shots
    from videoproc.results.tables import load
    from videoproc.training.evaluation import evaluate

__all__ = [
    "Analysis",
    "Rally",
    "Shot",
    "Stroke",
    "UsageError",
    "Video",
    "VideoprocError",
    "analyze",
    "evaluate",
    "load",
    "shots",
]

# Imported on first use: Dask and the decoders take a second to load, and `--help` needs neither.
_HOMES = {
    "analyze": "batch.run",
    "shots": "batch.run",
    "load": "results.tables",
    "evaluate": "training.evaluation",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
