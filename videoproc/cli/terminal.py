"""What the commands print."""

import gc
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import typer

from videoproc.errors import UsageError
from videoproc.records.results import Analysis

if TYPE_CHECKING:
    from videoproc.training.evaluation import Scores

_MEASURES = {
    "videos": "Videos",
    "hit_f1": "Hit F1",
    "side": "Side",
    "type": "Type",
    "exact_type": "Type, exact labels",
    "stroke_f1": "Stroke F1",
    "whole_rallies": "Whole rallies",
    "rally_f1": "Rally F1",
    "sure_strokes": "Confidence 0.8 and up",
    "unsure_strokes": "Confidence below 0.8",
    "faulty_in_review": "Faulty rallies in review",
    "whole_in_review": "Whole rallies in review",
}


def say(text: str, *, error: bool = False) -> None:
    """Print a line, escaping what a terminal would obey or cannot show, as in an odd file name."""
    typer.echo("".join(c if c.isprintable() else ascii(c)[1:-1] for c in text), err=error)


@contextmanager
def reporting_errors() -> Iterator[None]:
    """End with a message, not a traceback: status 2 for a wrong call, 1 for a system error."""
    try:
        yield
        gc.freeze()  # or exit spends a tenth of a second collecting the libraries
    except (UsageError, OSError) as error:
        say(f"videoproc: {error}", error=True)
        raise typer.Exit(2 if isinstance(error, UsageError) else 1) from error


@contextmanager
def progress_bar() -> Iterator[Callable[[float], None]]:
    """Yield a function that moves a bar, with the time left, to a share of the work."""
    from rich.console import Console
    from rich.progress import BarColumn, Progress, TaskProgressColumn, TimeRemainingColumn

    columns = (BarColumn(), TaskProgressColumn(), TimeRemainingColumn(), "left")
    with Progress(
        *columns,
        console=Console(stderr=True),
        transient=True,
        refresh_per_second=2,
        speed_estimate_period=600,
        disable=not sys.stderr.isatty(),
    ) as bar:
        task = bar.add_task("", total=1)
        yield lambda share: bar.update(task, completed=share)


def show_summary(analysis: Analysis, look_at: Path, *tables: str) -> int:
    """Print what needs attention and the totals of some tables; return the exit status."""
    for video in analysis.videos:
        if video.message:
            say(f"{video.video}: {video.status}: {video.message}", error=video.status != "done")
    statuses = [video.status for video in analysis.videos]
    minutes, seconds = divmod(round(sum(video.duration_s or 0 for video in analysis.videos)), 60)
    totals = [f"{table}: {len(getattr(analysis, table))}" for table in tables]
    if clips := sum(
        row.clip is not None for table in (analysis.rallies, analysis.strokes) for row in table
    ):
        totals.append(f"clips: {clips}")
    outcome = ", ".join(
        f"{statuses.count(s)} {s}" for s in ("done", "partial", "failed") if s in statuses
    )
    say(
        f"Videos: {outcome} ({minutes} min {seconds} s). "
        f"{', '.join(totals).capitalize()}. See {look_at}"
    )
    return int(set(statuses) != {"done"})


def show_scores(scores: "dict[str, Scores]") -> None:
    """Print each split's measures with their counts."""
    for split, own in scores.items():
        say(f"Split: {split}")
        for field, title in _MEASURES.items():
            say(f"  {title:<26}{getattr(own, field)}")
