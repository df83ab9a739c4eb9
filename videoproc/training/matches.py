"""ShuttleSet's labels of whole matches: scores, winners and endings, without video."""

import csv
import lzma
from collections import defaultdict
from pathlib import Path

Strokes = list[dict[str, str]]

END_REASON_OF = {
    "對手落地致勝": "winner",
    "落點判斷失誤": "winner",
    "對手落地判斷失誤": "winner",
    "出界": "out",
    "掛網": "net",
    "未過網": "net",
}


def read_matches(data: Path) -> dict[str, dict[tuple[str, ...], Strokes]]:
    """Return each match's strokes, by game and rally."""
    matches: dict[str, dict[tuple[str, ...], Strokes]] = defaultdict(lambda: defaultdict(list))
    with lzma.open(data / "matches/strokes.csv.xz", "rt", encoding="utf-8", newline="") as table:
        for row in csv.DictReader(table):
            matches[row["match"]][row["game"], row["rally"]].append(row)
    return {name: dict(rallies) for name, rallies in matches.items()}
