"""Following up to two players at each end: a search of the court, then a crop around each."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from videoproc.models.network import Network
from videoproc.records.court import Court
from videoproc.records.skeleton import ANKLES, JOINTS, PELVIS
from videoproc.records.tracks import FAR, NEAR
from videoproc.records.video import Frame, Picture
from videoproc.tracking.crops import Crop, take_crop
from videoproc.tracking.pose import CROP_PX, CROP_PX_PER_M, find_skeletons

POSE_GAP_S = 0.19
MIN_JOINT_BELIEF = 0.08
_SEARCH_GAP_S, _LATE_SEARCH_GAP_S = 2.9, 8.0  # by its second search, a run has found any partners
_SEARCH_GAP_WHEN_SHORT_S = 0.35
_MAX_UNSEEN_S = 0.25

# A player is taken up only on the court, where no official stands, and then followed beyond it.
_JOIN_BOUNDS_M = (3.3, 7.5)
_FOLLOW_BOUNDS_M = (5.0, 12.0)
_JOIN_BELIEF = 0.3
_FOLLOW_BELIEF = 0.14
_PAST_NET_M = 1.2  # a jump at the net puts the feet here
_SAME_PERSON_M = 0.35
_MAX_STEP_M = 1.3


@dataclass(frozen=True, slots=True)
class _Player:
    skeleton: NDArray[np.float64]  # (joints, [x, y, belief])
    ground_m: NDArray[np.float64]
    px_per_m: float
    seen_s: float

    @property
    def belief(self) -> float:
        return float(self.skeleton[:, 2].mean())

    def apart_m(self, other: "_Player") -> float:
        return float(np.hypot(*(self.skeleton - other.skeleton)[PELVIS, :2])) / self.px_per_m


def _as_players(skeletons: NDArray, court: Court, time_s: float) -> list[_Player]:
    # Where the ankles do not show, the floor is a leg's length below the pelvis.
    pelvis = skeletons[:, PELVIS, :2]
    metre = court.px_per_m(np.clip(court.to_m(pelvis), -5, 5) - (0, 2))
    guess = np.c_[pelvis[:, 0], pelvis[:, 1] + 0.8 * metre, np.full(len(pelvis), 0.01)]
    clues = np.concatenate([skeletons[:, ANKLES], guess[:, None]], axis=1)
    ground_m = court.to_m(
        (clues[..., :2] * clues[..., 2:]).sum(axis=1) / clues[..., 2:].sum(axis=1)
    )
    metres = court.px_per_m(np.clip(ground_m, -7.5, 7.5)).tolist()
    return [_Player(*own, time_s) for own in zip(skeletons, ground_m, metres, strict=True)]


def _search_crops(picture: Picture, court: Court) -> Iterator[Crop]:
    """Cover the court in bands, in each of which people are about the same size."""
    ends = np.array([[0, 7.2], [0, -7.0]])
    far, near = court.px_per_m(ends)
    sizes = np.geomspace(far, near, 1 + max(2, int(np.ceil(np.log(near / far) / np.log(1.5)))))
    depths = np.interp(-1 / sizes, (-1 / far, -1 / near), ends[:, 1])
    for (back, small), (front, large) in pairwise(zip(depths, sizes, strict=True)):
        floor = court.to_px([(x, y) for x in (-3.3, 3.3) for y in (back, front)])
        low = np.maximum(floor.min(axis=0) - (0, 1.9 * small), 0)
        high = np.minimum(floor.max(axis=0) + np.array([0, 0.2 * large]), picture.y.shape[::-1])
        step = np.sqrt(small * large) / CROP_PX_PER_M
        width, height = (np.maximum(np.ceil((high - low) / step / 16), 2).astype(int) * 16).tolist()
        yield take_crop(picture, (low + high) / 2, step, (width, height))


class PlayerFollower:
    """Follows the players through one unbroken run of court frames."""

    def __init__(self, network: Network) -> None:
        self._network = network
        self._players: dict[tuple[int, int], _Player] = {}  # by side and place in the pair
        self._posed_s = self._searched_s = -np.inf
        self._settled = False

    def joints_px(self, frame: Frame, court: Court) -> NDArray[np.float32]:
        """Return (sides, 2 players, joints, xy); all NaN in the frames between two poses."""
        joints = np.full((2, 2, len(JOINTS), 2), np.nan, np.float32)
        if frame.time_s - self._posed_s < POSE_GAP_S:
            return joints
        self._posed_s = frame.time_s
        self._follow(frame, court)
        sides = [side for side, _ in self._players]
        even = sides.count(FAR) == sides.count(NEAR) > 0
        gap_s = _LATE_SEARCH_GAP_S if self._settled else _SEARCH_GAP_S
        if frame.time_s - self._searched_s > (gap_s if even else _SEARCH_GAP_WHEN_SHORT_S):
            self._searched_s, self._settled = frame.time_s, even
            self._search(frame, court)
        for key, player in self._players.items():
            if player.seen_s == frame.time_s:
                sure = player.skeleton[:, 2] > MIN_JOINT_BELIEF
                joints[key][sure] = player.skeleton[sure, :2]
        return joints

    def _follow(self, frame: Frame, court: Court) -> None:
        known = {
            k: p
            for k, p in self._players.items()
            if frame.time_s - p.seen_s < _MAX_UNSEEN_S + POSE_GAP_S
        }
        crops = [
            take_crop(
                frame.picture,
                p.skeleton[PELVIS, :2] - (0, 0.15 * p.px_per_m),
                p.px_per_m / CROP_PX_PER_M,
                (CROP_PX, CROP_PX),
            )
            for p in known.values()
        ]
        offers = []
        if crops:
            found = find_skeletons(crops, self._network, 3)
            owners = [key for key, skeletons in zip(known, found, strict=True) for _ in skeletons]
            for key, new in zip(
                owners, _as_players(np.concatenate(found), court, frame.time_s), strict=True
            ):
                own_half_m = new.ground_m[1] * (1 if key[0] == FAR else -1)
                inside = (
                    np.abs(new.ground_m) < _FOLLOW_BOUNDS_M
                ).all() and own_half_m > -_PAST_NET_M
                step_m = known[key].apart_m(new)
                if inside and step_m < _MAX_STEP_M and new.belief > _FOLLOW_BELIEF:
                    offers.append((step_m - new.belief, key, new))
        moved: dict[tuple[int, int], _Player] = {}
        for _, key, new in sorted(offers, key=lambda offer: offer[0]):
            if key not in moved and all(
                new.apart_m(other) > _SAME_PERSON_M for other in moved.values()
            ):
                moved[key] = new
        self._players = known | moved

    def _search(self, frame: Frame, court: Court) -> None:
        found = [
            find_skeletons([crop], self._network, 6)[0]
            for crop in _search_crops(frame.picture, court)
        ]
        for new in sorted(
            _as_players(np.concatenate(found), court, frame.time_s), key=lambda p: -p.belief
        ):
            side = FAR if new.ground_m[1] > 0 else NEAR
            fresh = {k: p for k, p in self._players.items() if p.seen_s == frame.time_s}
            free = [key for key in ((side, 0), (side, 1)) if key not in fresh]
            if (
                free
                and new.belief > _JOIN_BELIEF
                and new.skeleton[ANKLES, 2].max() > MIN_JOINT_BELIEF
                and (np.abs(new.ground_m) < _JOIN_BOUNDS_M).all()
                and all(new.apart_m(other) > _SAME_PERSON_M for other in fresh.values())
            ):
                self._players[free[0]] = new
