"""Strokes as subtitles, and rallies as chapters, on the source video's clock."""

from collections.abc import Callable, Iterable, Iterator
from html import escape
from itertools import pairwise

from videoproc.records.play import Story
from videoproc.results.words import clock, rally_title, stroke_title

_SHOWN_S = 1.5
# SubRip has markup but no escapes, so these become signs that look like them.
_SUBRIP_SAFE = str.maketrans("<>{}\\", "\uff1c\uff1e\uff5b\uff5d\uff3c")

_Cue = tuple[float, float, str]


def _apart(cues: list[_Cue]) -> Iterator[_Cue]:
    """End each cue no later than the next begins."""
    for (start_s, end_s, text), (next_s, *_) in pairwise([*sorted(cues), (float("inf"), 0, "")]):
        if start_s < min(end_s, next_s):
            yield start_s, min(end_s, next_s), text


def _strokes(story: Story) -> list[_Cue]:
    return [
        (s.time_s, s.time_s + _SHOWN_S, stroke_title(s))
        for s in story.rows.strokes
        if s.time_s is not None
    ]


def _blocks(cues: list[_Cue], point: str, safe: Callable[[str], str]) -> Iterable[str]:
    for number, (*span_s, text) in enumerate(_apart(cues), 1):
        times = (f"{{:02}}:{{:02}}:{{:02}}{point}{{:03}}".format(*clock(float(t))) for t in span_s)
        yield f"{number}\n{' --> '.join(times)}\n{safe(text)}\n\n"


def srt(story: Story) -> Iterator[tuple[str, bytes]]:
    blocks = _blocks(_strokes(story), ",", lambda text: text.translate(_SUBRIP_SAFE))
    yield "strokes.srt", "".join(blocks).encode()


def vtt(story: Story) -> Iterator[tuple[str, bytes]]:
    chapters = [
        (r.start_s, r.end_s, rally_title(r, story.rows.videos[0])) for r in story.rows.rallies
    ]
    for name, cues in (("strokes.vtt", _strokes(story)), ("chapters.vtt", chapters)):
        blocks = _blocks(cues, ".", lambda text: escape(text, quote=False))
        yield name, "".join(["WEBVTT\n\n", *blocks]).encode()
