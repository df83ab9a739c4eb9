"""Tagged events for Sportscode and Dartfish."""

from collections.abc import Iterator
from dataclasses import dataclass
from xml.etree import ElementTree

from videoproc.records.play import Story
from videoproc.results.tables import as_csv
from videoproc.results.words import printable, type_name

_BEFORE_S, _AFTER_S = 1.0, 1.5
_CATEGORIES = (
    "Rally",
    "Game",
    "Score",
    "Player",
    "Side",
    "Stroke",
    "Hand",
    "Direction",
    "Outcome",
    "Server",
    "Winner",
    "End",
)


@dataclass(frozen=True, slots=True)
class _Event:
    code: str
    start_s: float
    end_s: float
    labels: dict[str, object]


def _events(story: Story) -> Iterator[_Event]:
    for rally, strokes in story.rows.by_rally():
        scores = (rally.score_a_before, rally.score_b_before)
        shared = {
            "Rally": rally.rally,
            "Game": rally.game,
            # Not "11-9", which a spreadsheet would take for a date.
            "Score": None if None in scores else "{} to {}".format(*scores),
        }
        result = {"Server": rally.server, "Winner": rally.winner, "End": rally.end_reason}
        yield _Event("Rally", rally.start_s, rally.end_s, {**shared, **result})
        for stroke in strokes:
            if stroke.time_s is not None:
                own = {
                    "Player": stroke.player,
                    "Side": stroke.side,
                    "Stroke": stroke.type and type_name(stroke),
                    "Hand": {True: "backhand", False: "forehand", None: None}[stroke.backhand],
                    "Direction": stroke.direction,
                    "Outcome": stroke.outcome,
                }
                end_s = min(stroke.time_s + _AFTER_S, story.findings.index.duration_s)
                start_s = max(stroke.time_s - _BEFORE_S, 0)
                yield _Event(type_name(stroke).capitalize(), start_s, end_s, {**shared, **own})


def sportscode(story: Story) -> Iterator[tuple[str, bytes]]:
    def add(parent: ElementTree.Element, **children: object) -> None:
        for tag, value in children.items():
            ElementTree.SubElement(parent, tag).text = printable(str(value))

    root = ElementTree.Element("file")
    instances = ElementTree.SubElement(root, "ALL_INSTANCES")
    for number, event in enumerate(_events(story), 1):
        instance = ElementTree.SubElement(instances, "instance")
        add(
            instance,
            ID=number,
            start=f"{event.start_s:.3f}",
            end=f"{event.end_s:.3f}",
            code=event.code,
        )
        for group, text in event.labels.items():
            if text is not None:
                add(ElementTree.SubElement(instance, "label"), group=group, text=text)
    ElementTree.indent(root)
    yield "sportscode.xml", ElementTree.tostring(root, "utf-8", xml_declaration=True)


def dartfish(story: Story) -> Iterator[tuple[str, bytes]]:
    rows = (
        (
            event.code,
            round(1000 * event.start_s),
            round(1000 * (event.end_s - event.start_s)),
            *map(event.labels.get, _CATEGORIES),
        )
        for event in _events(story)
    )
    yield "dartfish.csv", as_csv(("Name", "Position", "Duration", *_CATEGORIES), rows)
