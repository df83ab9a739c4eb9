"""Score the scoreboard reader on single frames, against the model-labelled `board_labels.csv`.

A video's frame is the one shown a second in. A row without points has no board in that frame.
"""

from collections import Counter, defaultdict
from pathlib import Path

import typer

from videoproc.media.frames import read_frames
from videoproc.media.index import index_video
from videoproc.media.pictures import read_still
from videoproc.models.store import Models
from videoproc.play.looks import as_board
from videoproc.records.video import Picture
from videoproc.scenes.scoreboard import find_board
from videoproc.training.sources import read_rows


def _picture(path: Path) -> Picture:
    if path.suffix == ".jpg":
        return read_still(path)
    index = index_video(path)
    return next(read_frames(index.chunk(index.frame_at(1)))).picture


def outcomes(data: Path) -> dict[str, Counter[str]]:
    """Count, for each split, the boards read right, wrong or not at all, and the frames without."""
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for row in read_rows(Path(__file__).with_name("board_labels.csv")):
        board = as_board(find_board(_picture(data / row["file"]), Models().network("board"))[0])
        truth = (int(row["top"]), int(row["bottom"])) if row["top"] else None
        if board is None:
            counts[row["split"]]["blank" if truth else "no board, and blank"] += 1
        else:
            counts[row["split"]]["right" if board.points == truth else "wrong"] += 1
    return counts


def main(data: Path) -> None:
    for split, counts in outcomes(data).items():
        print(split, dict(counts))


if __name__ == "__main__":
    typer.run(main)
