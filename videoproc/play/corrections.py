"""Applying a user's corrections. Each finds its stroke or rally by time, never by number."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from videoproc.records.play import Correction, SeenRally
from videoproc.records.results import Rally, Stroke
from videoproc.records.video import VideoIndex

_STROKE_REACH_S, _SAME_STROKE_S, _RALLY_REACH_S = 0.25, 0.1, 3.0
_MARGIN_S = 1.0
_RALLY_COLUMNS = {
    "winner": "winner_side",
    "end_reason": "end_reason",
    "score_a": "score_a_before",
    "score_b": "score_b_before",
}


def _placed(stroke: Stroke, time_s: Any, index: VideoIndex) -> Stroke:
    frame = index.frame_nearest(time_s)
    return replace(stroke, frame=frame, time_s=round(float(index.time_s[frame]), 3))


def _changed(stroke: Stroke, fix: Correction, index: VideoIndex) -> Stroke:
    if fix.change == "time":
        stroke = _placed(stroke, fix.value, index)
    elif fix.change == "side" and fix.value != stroke.side:
        stroke = replace(
            stroke,
            side=str(fix.value),
            hitter_x_m=stroke.opponent_x_m,
            hitter_y_m=stroke.opponent_y_m,
            opponent_x_m=stroke.hitter_x_m,
            opponent_y_m=stroke.hitter_y_m,
            contact_x_m=None,
            contact_y_m=None,
            contact_height_m=None,
            backhand=None,
        )
    elif fix.change in ("type", "add_stroke") and fix.value:
        stroke = replace(stroke, type=str(fix.value), confidence=1.0)
    return replace(stroke, corrected=True)


def _with_stroke_fixed(seen: SeenRally, fix: Correction, index: VideoIndex) -> SeenRally | None:
    timed = [stroke for stroke in seen.strokes if stroke.time_s is not None]
    reach_s = _SAME_STROKE_S if fix.change == "add_stroke" else _STROKE_REACH_S
    near = {abs((s.time_s or 0) - fix.time_s): s for s in timed if fix.side in (None, s.side)}
    if min(near, default=reach_s) < reach_s:
        timed.remove(stroke := near[min(near)])
    elif fix.change == "add_stroke" and fix.side:
        blank = Stroke(video=seen.rally.video, rally=0, stroke=0, side=fix.side, observed=True)
        stroke = _placed(blank, fix.time_s, index)
    else:
        return None
    timed += [] if fix.change == "delete_stroke" else [_changed(stroke, fix, index)]
    timed.sort(key=lambda own: own.time_s or 0)
    # A serve that was inferred gives way to one that is pointed out.
    hidden = [
        s
        for s in seen.strokes
        if s.time_s is None and timed and not (timed[0].type or "").endswith("serve")
    ]
    hidden = [replace(s, side="near" if timed[0].side == "far" else "far") for s in hidden]
    times_s = [stroke.time_s or 0 for stroke in timed if stroke.corrected]
    rally = replace(
        seen.rally,
        start_s=round(
            max(
                0,
                min(
                    [
                        seen.rally.start_s,
                        *(t - _MARGIN_S for t in times_s if t < seen.rally.start_s),
                    ]
                ),
            ),
            3,
        ),
        end_s=round(
            min(
                index.duration_s,
                max([seen.rally.end_s, *(t + _MARGIN_S for t in times_s if t > seen.rally.end_s)]),
            ),
            3,
        ),
        review=None,
        corrected=True,
    )
    return replace(seen, rally=rally, strokes=(*hidden, *timed))


def _apply(rallies: list[SeenRally], fix: Correction, video: str, index: VideoIndex) -> bool:
    """Make one correction in place, and say whether it found what it is about."""
    if fix.time_s > index.duration_s:
        return False
    away_s = [max(own.rally.start_s - fix.time_s, fix.time_s - own.rally.end_s) for own in rallies]
    if fix.change == "add_rally":
        end_s = round(min(float(fix.value or 0), index.duration_s), 3)
        middle_s = (fix.time_s + end_s) / 2
        if not any(own.rally.start_s <= middle_s <= own.rally.end_s for own in rallies):
            kind = rallies[away_s.index(min(away_s))].rally.format if rallies else "singles"
            rally = Rally(
                video=video,
                rally=0,
                start_s=fix.time_s,
                end_s=end_s,
                strokes=0,
                format=kind,
                corrected=True,
            )
            rallies.append(SeenRally(rally, ()))
            rallies.sort(key=lambda own: own.rally.start_s)
        return True
    if not rallies or min(away_s) > (
        _RALLY_REACH_S if fix.change == "add_stroke" else _STROKE_REACH_S
    ):
        return False
    seen = rallies[place := away_s.index(min(away_s))]
    if fix.change == "delete_rally":
        del rallies[place]
    elif fix.change in _RALLY_COLUMNS:
        given: dict[str, Any] = {_RALLY_COLUMNS[fix.change]: fix.value}
        rallies[place] = replace(seen, rally=replace(seen.rally, **given, corrected=True))
    elif fixed := _with_stroke_fixed(seen, fix, index):
        rallies[place] = fixed
    else:
        return False
    return True


def correct(
    seen: Sequence[SeenRally], fixes: Sequence[Correction], video: str, index: VideoIndex
) -> tuple[list[SeenRally], list[Correction]]:
    """Return the rallies after the corrections, and those that found nothing to change."""
    rallies = list(seen)
    unplaced = [fix for fix in fixes if not _apply(rallies, fix, video, index)]
    return rallies, unplaced
