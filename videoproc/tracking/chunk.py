"""Tracking: one pass over the GOPs that touch a court view takes everything from each frame."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby

import cv2
import numpy as np
from numpy.typing import NDArray

from videoproc.media.frames import read_frames
from videoproc.models.store import Models
from videoproc.records.court import Court
from videoproc.records.skeleton import PELVIS
from videoproc.records.tracks import NO_KIT, FrameChanges, Sightings
from videoproc.records.video import Frame
from videoproc.scenes.camera import STILL, Motion
from videoproc.scenes.cuts import ChangeLog
from videoproc.scenes.follow import CourtFollower
from videoproc.scenes.scoreboard import BoardFollower
from videoproc.tracking.cadence import Cadence
from videoproc.tracking.kit import kit_colours
from videoproc.tracking.plan import TrackTask
from videoproc.tracking.players import PlayerFollower
from videoproc.tracking.spots import FRAME_SPREAD, SpotScorer

_GONE_S = 0.3
_KIT_GAP_S = 0.35
_MIN_WARP_PX = 0.6


@dataclass(frozen=True, slots=True)
class _Shown:
    frame: Frame
    court: Court | None
    camera: Motion  # since the start of the chunk


def _with_court(steps: Iterable[tuple[Frame, Motion | None]], task: TrackTask) -> Iterator[_Shown]:
    """Yield the frames worth tracking, each with its court if it shows one."""
    follower, cadence = None, Cadence()
    camera, last_camera, seen_s = STILL, STILL, task.last_court_s
    for frame, step in steps:
        camera = camera.then(step or STILL)
        if cadence.is_fresh(frame):
            follower = follower or CourtFollower(task.courts, frame.picture.y.shape)
            court = follower.court(
                frame, STILL if camera == last_camera else last_camera.undone().then(camera)
            )
            last_camera = camera
            if court:
                seen_s = max(seen_s, frame.time_s)
            elif frame.time_s > seen_s + _GONE_S:
                return
            yield _Shown(frame, court, camera)


def _aligned(other: _Shown, now: _Shown) -> NDArray[np.uint8]:
    """Return another frame's luma as the camera would have shown it now."""
    luma, move = other.frame.picture.y, other.camera.undone().then(now.camera)
    if move.reach_px < _MIN_WARP_PX:
        return luma
    return cv2.warpAffine(
        luma, move.matrix(luma.shape)[:2], luma.shape[::-1], borderMode=cv2.BORDER_REPLICATE
    )


def _with_neighbours(run: Iterable[_Shown]) -> Iterator[tuple[_Shown, _Shown, _Shown]]:
    """Yield (before, now, after); at either end of the run, one neighbour stands in for both."""
    window: deque[_Shown | None] = deque([None] * 2 * FRAME_SPREAD, maxlen=2 * FRAME_SPREAD + 1)
    for part in (run, [None] * FRAME_SPREAD):
        for shown in part:
            window.append(shown)
            before, now, after = (
                window[0] or window[-1],
                window[FRAME_SPREAD],
                window[-1] or window[0],
            )
            if before and now and after:
                yield before, now, after


def track_chunk(task: TrackTask, models: Models) -> tuple[FrameChanges, Sightings]:
    """Decode a chunk once, and return how its frames change and what its court views show."""
    log, scorer = ChangeLog(), SpotScorer(models.network("shuttle"))
    frames = _with_court(log.watch(read_frames(task.chunk, vectors=True)), task)
    rows, dressed_s = [], -np.inf
    for has_court, run in groupby(frames, lambda shown: shown.court is not None):
        if not has_court:
            continue
        players = PlayerFollower(models.network("pose"))
        board = BoardFollower(models.network("board"))
        for before, now, after in _with_neighbours(run):
            assert now.court is not None
            lumas = (_aligned(before, now), now.frame.picture.y, _aligned(after, now))
            frame, spots = now.frame, scorer.spots(lumas)
            joints, kit = players.joints_px(frame, now.court), NO_KIT
            if frame.time_s > dressed_s + _KIT_GAP_S and np.isfinite(joints[:, 0, PELVIS]).all():
                kit, dressed_s = kit_colours(frame.picture, joints), frame.time_s
            seen = (now.court.homography, spots, joints, kit, board.reading(frame))
            rows.append((frame.number, frame.time_s, *seen))
    return log.changes(), Sightings.of(rows)
