"""Scoring an analysis against labels."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path

from videoproc.errors import UsageError
from videoproc.records.results import Rally, Stroke
from videoproc.results.labels import Label, read_labels
from videoproc.results.tables import load
from videoproc.training.scoring import Counts, Share, match_hits, match_rallies


@dataclass(frozen=True, slots=True)
class Scores:
    """The accuracy measures, as counts that add up over videos."""

    videos: int = 0
    hit_f1: Counts = field(default_factory=Counts)
    side: Share = field(default_factory=Share)
    type: Share = field(default_factory=Share)
    exact_type: Share = field(default_factory=Share)  # of strokes whose label names one type
    stroke_f1: Counts = field(default_factory=Counts)
    whole_rallies: Share = field(default_factory=Share)
    rally_f1: Counts = field(default_factory=Counts)

    def __add__(self, other: "Scores") -> "Scores":
        return Scores(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


def score_video(
    rallies: Sequence[Rally], strokes: Sequence[Stroke], labels: Sequence[Label]
) -> Scores:
    """Score one video. Only observed strokes count."""
    seen = [stroke for stroke in strokes if stroke.observed and stroke.time_s is not None]
    matches = match_hits(
        [stroke.time_s or 0.0 for stroke in seen], [label.time_s for label in labels]
    )
    pairs = [(seen[found], labels[labelled]) for found, labelled in matches]
    sided = [(stroke, label) for stroke, label in pairs if stroke.side == label.side]

    true_rallies, found_in = defaultdict(list), defaultdict(list)
    for label in labels:
        true_rallies[label.rally].append(label.time_s)
    for stroke, label in sided:
        found_in[label.rally].append(stroke.rally)
    all_found = [stroke.rally for stroke in seen]
    whole = [
        len(set(found := found_in[rally])) == 1
        and len(found) == len(times_s) == all_found.count(found[0])
        for rally, times_s in true_rallies.items()
    ]
    spans = match_rallies(
        [(r.start_s, r.end_s) for r in rallies], [(min(t), max(t)) for t in true_rallies.values()]
    )
    return Scores(
        videos=1,
        hit_f1=Counts(len(pairs), len(seen), len(labels)),
        side=Share(len(sided), len(pairs)),
        type=Share.of(stroke.type in label.types for stroke, label in pairs if label.types),
        exact_type=Share.of(
            stroke.type in label.types for stroke, label in pairs if len(label.types) == 1
        ),
        stroke_f1=Counts(
            sum(not b.types or a.type in b.types for a, b in sided), len(seen), len(labels)
        ),
        whole_rallies=Share.of(whole),
        rally_f1=Counts(len(spans), len(rallies), len(true_rallies)),
    )


def evaluate(out: str | Path, labels: str | Path) -> dict[str, Scores]:
    """Score the labelled videos of a run, for each split that the labels name ("all" if none).

    >>> evaluate("out", "sample_videos")["all"].hit_f1.f1  # doctest: +SKIP
    """
    analysis, labelled = load(out), read_labels(Path(labels))
    rallies, strokes = defaultdict(list), defaultdict(list)
    for rally in analysis.rallies:
        rallies[rally.video].append(rally)
    for stroke in analysis.strokes:
        strokes[stroke.video].append(stroke)
    scores: dict[str, Scores] = defaultdict(Scores)
    for name in (video.video for video in analysis.videos):
        if truth := labelled.get(name):
            scores[truth.split or "all"] += score_video(rallies[name], strokes[name], truth.strokes)
    if not scores:
        raise UsageError(f"{labels}: has no labels for any of the videos in {out}")
    return dict(sorted(scores.items()))
