"""Keeping hold of the court from frame to frame, through cuts and camera moves."""

import numpy as np

from videoproc.records.court import Court
from videoproc.records.video import Frame
from videoproc.scenes.camera import STILL, Motion
from videoproc.scenes.court import find_court
from videoproc.scenes.probe import MIN_SUPPORT_TO_FIND, MIN_SUPPORT_TO_KEEP, LineProbe, refine_court

_REFIT_GAP_S = 0.25
_SEARCH_GAP_S = 0.5
_SUPPORT_LOST_TO_DRIFT = 0.12


class CourtFollower:
    """Says where the court is in each of a run of frames, given the set-ups seen near them."""

    def __init__(self, courts: list[Court], shape: tuple[int, ...]) -> None:
        self._shape = shape
        self._known = [LineProbe(court, shape) for court in courts]
        self._probe: LineProbe | None = None
        self._fitted_support = 0.0
        self._fitted_s = self._searched_s = -np.inf
        self._has_moved = False
        # Only a camera that is seen to move can come back from a cut somewhere new.
        self._roams = len(courts) > 2

    def court(self, frame: Frame, step: Motion) -> Court | None:
        """Return the court in the next frame, to which the picture has moved by `step`."""
        if self._probe and not self._keep(self._probe, frame, step):
            self._known = [self._probe, *self._known][:12]
            self._probe = None
        if self._probe is None:
            self._find(frame)
        return self._probe.court if self._probe else None

    def _fit(self, court: Court, frame: Frame, reaches_px: tuple[int, ...]) -> None:
        self._probe = LineProbe(refine_court(court, frame.picture.y, reaches_px), self._shape)
        self._fitted_support = self._probe.support(frame.picture.y)
        self._fitted_s, self._has_moved = frame.time_s, False

    def _keep(self, probe: LineProbe, frame: Frame, step: Motion) -> bool:
        luma, court = frame.picture.y, probe.court
        support = probe.support(luma)
        if step != STILL:
            moved = LineProbe(
                Court(step.matrix(self._shape) @ court.homography, court.polarity), self._shape
            )
            if (moved_support := moved.support(luma)) >= support - 0.03:
                self._probe, court, support, self._has_moved = (
                    moved,
                    moved.court,
                    moved_support,
                    True,
                )
        drifted = self._has_moved or support < self._fitted_support - _SUPPORT_LOST_TO_DRIFT
        due = frame.time_s - self._fitted_s > _REFIT_GAP_S
        if support < MIN_SUPPORT_TO_KEEP or (drifted and due):
            held = self._probe
            self._fit(court, frame, (6, 3) if support < MIN_SUPPORT_TO_KEEP else (3,))
            if self._fitted_support < max(support - 0.03, MIN_SUPPORT_TO_KEEP):
                self._probe = held
                return support >= MIN_SUPPORT_TO_KEEP
            self._roams |= support < MIN_SUPPORT_TO_KEEP
        return True

    def _find(self, frame: Frame) -> None:
        supports = [probe.support(frame.picture.y) for probe in self._known]
        court: Court | None = self._known[int(np.argmax(supports))].court
        if max(supports) < MIN_SUPPORT_TO_FIND:
            if not self._roams or frame.time_s - self._searched_s < _SEARCH_GAP_S:
                return
            self._searched_s = frame.time_s
            court = find_court(frame.picture.y, self._known[0].court.polarity)
        if court:
            self._fit(court, frame, (3, 2))
