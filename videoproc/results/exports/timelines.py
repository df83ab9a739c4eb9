"""Timelines for video editors, cut from the source: one of every rally, one of the highlights."""

from collections.abc import Iterator

import opentimelineio
from opentimelineio.opentime import RationalTime, TimeRange
from opentimelineio.schema import Clip, ExternalReference, Marker, Timeline, Track

from videoproc.play.highlights import LEAD_IN_S, REACTION_S
from videoproc.records.play import Story
from videoproc.results.words import printable, rally_title, stroke_title


def _timelines(story: Story, rate: float, marked: bool) -> Iterator[tuple[str, Timeline]]:
    index = story.findings.index

    def frames(start_s: float, end_s: float) -> TimeRange:
        first, stop = (round(min(max(t, 0), index.duration_s) * rate) for t in (start_s, end_s))
        return TimeRange(RationalTime(first, rate), RationalTime(stop - first, rate))

    for name in ("rallies", "highlights"):
        timeline = Timeline(printable(f"{story.title}: {name}"), [track := Track("Video")])
        for rally, strokes in story.rows.by_rally():
            if name == "rallies" or rally.highlight_rank:
                source = ExternalReference(index.path.as_uri(), frames(0, index.duration_s))
                span = frames(rally.start_s - LEAD_IN_S, rally.end_s + REACTION_S)
                # An EDL's reader finds the source by the clip's name.
                title = (
                    rally_title(rally, story.rows.videos[0])
                    if marked
                    else printable(index.path.name)
                )
                track.append(clip := Clip(title, source, span))
                clip.markers.extend(
                    [
                        Marker(stroke_title(s), frames(s.time_s, s.time_s))
                        for s in strokes
                        if marked and s.time_s is not None
                    ]
                )
        yield name, timeline


def _rate(story: Story) -> tuple[float, float]:
    """Return the video's frame rate, and the nearest that timecodes can count."""
    rate = story.findings.index.rate_hz
    standard = RationalTime.nearest_smpte_timecode_rate(rate)
    return standard if abs(rate / standard - 1) < 0.005 else round(rate, 3), standard


def otio(story: Story) -> Iterator[tuple[str, bytes]]:
    for name, timeline in _timelines(story, _rate(story)[0], marked=True):
        yield f"{name}.otio", opentimelineio.adapters.write_to_string(timeline).encode()


def edl(story: Story) -> Iterator[tuple[str, bytes]]:
    for name, timeline in _timelines(story, rate := _rate(story)[1], marked=False):
        text = opentimelineio.adapters.write_to_string(timeline, "cmx_3600", rate=rate)
        yield f"{name}.edl", text.encode()
