"""The pages: a report on each video, and an index of the batch. Both work offline."""

import os
from collections.abc import Collection
from dataclasses import fields
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import quote

from jinja2 import Environment, PackageLoader, StrictUndefined

from videoproc.records.play import Story
from videoproc.records.results import Analysis, Rally, Stroke
from videoproc.results.folder import Folder
from videoproc.results.players import sum_players
from videoproc.results.root import INDEX, way_to
from videoproc.results.words import clock

_REPORT = "report.html"


def _url(path: str) -> str:
    return Path(path).as_uri() if Path(path).is_absolute() else quote(os.fsencode(path))


@cache
def _pages() -> Environment:
    pages = Environment(
        loader=PackageLoader(__package__, "pages"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    pages.filters |= {"url": _url, "clock": lambda s: "{}:{:02}:{:02}".format(*clock(s))}
    pages.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return pages


def _render(page: str, **facts: object) -> bytes:
    return _pages().get_template(page).render(facts).encode("utf-8", "backslashreplace")


def _known(row: Rally | Stroke) -> dict[str, Any]:
    """Return a row's known cells, with its files as addresses from the video's folder."""
    cells = {f.name: value for f in fields(row) if (value := getattr(row, f.name)) is not None}
    for column in {"clip", "keyframe"} & cells.keys():
        cells[column] = _url(cells[column].removeprefix(f"{row.video}/"))
    del cells["video"]
    return cells


def write_report(folder: Folder, story: Story, files: Collection[str]) -> str:
    """Write a video's page, with links to some files of its folder, and return the page's name."""
    video, index = story.rows.videos[0], story.findings.index
    data = {
        "video": video.video,
        "players": [video.player_a, video.player_b],
        "types": story.types,
        "frame_s": 1 / index.rate_hz,
        "duration_s": video.duration_s,
        "source": None if index.browser_start_s is None else _url(way_to(index.path, folder.path)),
        "source_start_s": index.browser_start_s,
        "rallies": [
            _known(r) | {"strokes": [*map(_known, own)]} for r, own in story.rows.by_rally()
        ],
        "corrections": [[fix.time_s, fix.side, fix.change, fix.value] for fix in story.corrections],
    }
    links = sorted(name for name in files if not name.startswith(("keyframes/", "clips/")))
    top = "../" * len(Path(video.video).parts)
    folder.put(
        _REPORT, _render(_REPORT, title=story.title, video=video, data=data, links=links, top=top)
    )
    return _REPORT


def write_index(folder: Folder, analysis: Analysis) -> None:
    best = {
        r.video: r.keyframe
        for r in sorted(analysis.rallies, key=lambda r: r.highlight_rank == 1)
        if r.keyframe
    }
    facts = {"videos": analysis.videos, "players": sum_players(analysis), "pictures": best}
    folder.put(INDEX, _render(INDEX, title="Matches", **facts))
