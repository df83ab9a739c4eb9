"""Scoring an analysis against labels."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path

from videoproc.errors import UsageError
from videoproc.records.results import STROKE_TYPES, Rally, Stroke
from videoproc.results.labels import Label, read_labels
from videoproc.results.tables import load
from videoproc.training.scoring import Counts, Forecast, Share, match_hits, match_rallies

SURE = 0.8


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
    sure_strokes: Forecast = field(default_factory=Forecast)
    unsure_strokes: Forecast = field(default_factory=Forecast)
    faulty_in_review: Share = field(default_factory=Share)
    whole_in_review: Share = field(default_factory=Share)

    def __add__(self, other: "Scores") -> "Scores":
        return Scores(*(getattr(self, f.name) + getattr(other, f.name) for f in fields(self)))


def _whole_rallies(
    seen: list[Stroke], sided: list[tuple[Stroke, Label]], labels: Sequence[Label]
) -> set[int]:
    """Return the found rallies that have every hit of a labelled one, on its side, and no other."""
    found, labelled = Counter(s.rally for s in seen), Counter(label.rally for label in labels)
    shared = Counter((stroke.rally, label.rally) for stroke, label in sided)
    return {
        ours for (ours, theirs), count in shared.items() if count == found[ours] == labelled[theirs]
    }


def score_video(
    rallies: Sequence[Rally], strokes: Sequence[Stroke], labels: Sequence[Label]
) -> Scores:
    """Score one video. Only observed strokes count."""
    seen = [stroke for stroke in strokes if stroke.observed and stroke.time_s is not None]
    matches = match_hits([s.time_s or 0.0 for s in seen], [label.time_s for label in labels])
    pairs = [(seen[found], labels[labelled]) for found, labelled in matches]
    sided = [(stroke, label) for stroke, label in pairs if stroke.side == label.side]
    right = {id(stroke) for stroke, label in sided if not label.types or stroke.type in label.types}
    whole = _whole_rallies(seen, sided, labels)

    hits_s = defaultdict(list)
    for label in labels:
        hits_s[label.rally].append(label.time_s)
    spans = match_rallies(
        [(r.start_s, r.end_s) for r in rallies], [(min(t), max(t)) for t in hits_s.values()]
    )

    def forecast(sure: bool) -> Forecast:
        rated = [s for s in seen if s.confidence is not None and (s.confidence >= SURE) == sure]
        return Forecast(
            Share.of(id(s) in right for s in rated), sum(s.confidence or 0 for s in rated)
        )

    return Scores(
        videos=1,
        hit_f1=Counts(len(pairs), len(seen), len(labels)),
        side=Share(len(sided), len(pairs)),
        type=Share.of(s.type in label.types for s, label in pairs if label.types),
        exact_type=Share.of(s.type in label.types for s, label in pairs if len(label.types) == 1),
        stroke_f1=Counts(len(right), len(seen), len(labels)),
        whole_rallies=Share(len(whole), len(hits_s)),
        rally_f1=Counts(len(spans), len(rallies), len(hits_s)),
        sure_strokes=forecast(True),
        unsure_strokes=forecast(False),
        faulty_in_review=Share.of(bool(r.review) for r in rallies if r.rally not in whole),
        whole_in_review=Share.of(bool(r.review) for r in rallies if r.rally in whole),
    )


def evaluate(out: str | Path, labels: str | Path) -> dict[str, Scores]:
    """Score the labelled videos of a run, for each split that the labels name ("all" if none).

    >>> evaluate("out", "sample_videos")["all"].hit_f1.f1  # doctest: +SKIP
    """
    analysis = load(out)
    types = dict.fromkeys(
        [*STROKE_TYPES, *(stroke.type for stroke in analysis.strokes if stroke.type)]
    )
    labelled = read_labels(Path(labels), known=types)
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
