"""Score the court finder and the view classifier on the stills."""

from pathlib import Path

import typer

from videoproc.models.store import Models
from videoproc.training.still_scores import corner_errors_px, court_view_share


def main(data: Path) -> None:
    errors_px = sorted(corner_errors_px(data / "stills"))
    print(f"courts within 15 px: {sum(error < 15 for error in errors_px)} of {len(errors_px)}")
    print(f"median corner error: {errors_px[len(errors_px) // 2]:.1f} px")
    print(f"court view or not, test stills: {court_view_share(data / 'stills', Models())}")


if __name__ == "__main__":
    typer.run(main)
