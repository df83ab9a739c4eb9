"""Highlight clips and a per-rally stroke table from broadcast badminton."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from videoproc.errors import UsageError, VideoprocError
from videoproc.records.results import Analysis, Rally, Shot, Stroke, Video

if TYPE_CHECKING:
    from videoproc.batch.recordings import classify_motion, pace
    from videoproc.batch.run import analyze, shots
    from videoproc.results.headings import Layout
    from videoproc.results.tables import load
    from videoproc.training.evaluation import evaluate
    from videoproc.training.learning import Source, compare, train

__all__ = [
    "Analysis",
    "Layout",
    "Rally",
    "Shot",
    "Source",
    "Stroke",
    "UsageError",
    "Video",
    "VideoprocError",
    "analyze",
    "classify_motion",
    "compare",
    "evaluate",
    "load",
    "pace",
    "shots",
    "train",
]

# Imported on first use: Dask and the decoders take a second to load, and `--help` needs neither.
_HOMES = {
    "analyze": "batch.run",
    "shots": "batch.run",
    **dict.fromkeys(("train", "compare", "Source"), "training.learning"),
    **dict.fromkeys(("classify_motion", "pace"), "batch.recordings"),
    "Layout": "results.headings",
    "load": "results.tables",
    "evaluate": "training.evaluation",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)
