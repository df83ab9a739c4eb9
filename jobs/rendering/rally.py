"""A scripted rally in three dimensions: the shuttle's flight, and two jointed players."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import solve_ivp
from scipy.interpolate import PchipInterpolator
from scipy.optimize import fsolve

from videoproc.play.ballistics import DRAG_LENGTH_M

_GRAVITY = np.array([0, 0, -9.81])
_STRIDE_S = 0.42


@dataclass(frozen=True, slots=True)
class Play:
    """One stroke: its type, where the racket meets the shuttle, and how long that flies."""

    type: str
    contact_m: tuple[float, float, float]
    flight_s: float


def _flight(start: NDArray, end: NDArray, length_s: float) -> PchipInterpolator:
    """Return the path under gravity and drag that takes this long between two points."""
    times_s = np.linspace(0, length_s, 80)

    def fly(velocity: NDArray) -> NDArray:
        def change(_: float, state: NDArray) -> NDArray:
            return np.r_[
                state[3:], _GRAVITY - np.linalg.norm(state[3:]) * state[3:] / DRAG_LENGTH_M
            ]

        return (
            solve_ivp(change, (0, length_s), np.r_[start, velocity], t_eval=times_s, rtol=1e-7)
            .y[:3]
            .T
        )

    guess = 2 * (end - start) / length_s - _GRAVITY * length_s / 2
    return PchipInterpolator(times_s, fly(fsolve(lambda velocity: fly(velocity)[-1] - end, guess)))


def _bend(start: NDArray, end: NDArray, bone_m: float, towards: NDArray) -> NDArray:
    """Return the elbow or knee between two joints."""
    slack = np.sqrt(max(bone_m**2 - np.sum((end - start) ** 2) / 4, 0))
    return (start + end) / 2 + slack * towards / np.linalg.norm(towards)


class _Player:
    """Runs to each contact, swings, and goes back towards the middle."""

    def __init__(self, end: int, hits: list[tuple[float, Play]], start_m: NDArray) -> None:
        self._ahead = np.array([0.0, -end, 0])
        self._right = np.array([-end, 0.0, 0])
        frame = np.array([self._right, self._ahead, (0, 0, 1)])
        ready = np.array([0.3, 0.35, 0.25]) @ frame
        body, hand = [(-9.0, start_m)], [(-9.0, ready)]
        for time_s, play in hits:
            contact, serve = np.array(play.contact_m), play.type.endswith("serve")
            overhead = contact[2] > 2
            wide = np.clip(contact[0] * self._right[0] * 0.4, -0.7, 0.7)
            reach = (0.1, 0.45) if serve else (0.35, 0.3) if overhead else (wide, 1.0)
            pelvis = contact - np.array([*reach, 0]) @ frame
            pelvis[2] = 0.95 if serve else contact[2] - 1.5 if overhead else 0.72
            grip = (contact - pelvis) * (0.72 if overhead else 0.6)
            back = np.array([0.45, -0.35, 0.65]) @ frame if overhead else grip - 0.2 * self._ahead
            lifted = play.type in ("lift", "long_serve")
            through = (
                np.array([-0.15, 0.45, 0.1]) @ frame
                if overhead
                else grip + np.array([0, 0.1, 0.6 if lifted else 0.08]) @ frame
            )
            middle = (
                0.55 * np.array([0, 3.6 * end, 0.85]) + 0.45 * pelvis * (1, 1, 0) + (0, 0, 0.38)
            )
            body = [(-9.0, pelvis)] if serve else [key for key in body if key[0] < time_s - 0.45]
            body += [(time_s - 0.04, pelvis), (time_s + 0.12, pelvis), (time_s + 0.85, middle)]
            hand = [(-9.0, back)] if serve else [key for key in hand if key[0] < time_s - 0.4]
            hand += [
                (time_s - 0.38, back),
                (time_s - 0.14, back),
                (time_s, grip),
                (time_s + 0.2, through),
                (time_s + 0.6, ready),
            ]
            if len(body) == 4 and not serve:
                body.insert(1, (time_s - 0.75, start_m))
        self._pelvis, self._hand = (
            PchipInterpolator(*zip(*keys, (99.0, keys[-1][1]), strict=True))
            for keys in (body, hand)
        )

    def _ankle(self, time_s: float, sign: int) -> NDArray:
        """Feet stay planted, and step in turn to where the body is about to be."""
        stride, share = divmod(time_s / _STRIDE_S + (sign > 0) / 2, 1)
        planted_s = (stride - (sign > 0) / 2 + np.array([0.25, 1.25])) * _STRIDE_S
        places = self._pelvis(planted_s)
        places += sign * np.outer(
            0.16 + 1.1 * np.maximum(0.95 - places[:, 2], 0), self._right + 0.5 * self._ahead
        )
        swing = np.clip(2 * share - 1, 0, 1)
        ankle = places[0] + (places[1] - places[0]) * swing
        lift_m = (
            0.15 * np.sin(np.pi * swing) * min(1.0, float(np.linalg.norm(places[1] - places[0])))
        )
        ankle[2] = 0.09 + lift_m + max(self._pelvis(time_s)[2] - 1.0, 0)
        return ankle

    def pose(self, time_s: float) -> tuple[NDArray, NDArray]:
        """Return the joints, in the order of `JOINTS`, and the middle of the racket's head."""
        pelvis, hand, up = self._pelvis(time_s), self._hand(time_s), np.array([0, 0, 1.0])
        spine = up + 0.35 * hand * (1, 1, 0) + 0.1 * self._ahead
        neck = pelvis + 0.52 * spine / np.linalg.norm(spine)
        free = (
            np.array([0, 0, 0.75 * max(hand[2] - 0.3, 0) + 0.1])
            - 0.38 * self._right
            + 0.15 * self._ahead
        )
        limbs = []
        for sign, wrist in ((-1, pelvis + free), (1, pelvis + hand)):
            out = sign * self._right
            shoulder, hip, ankle = neck + 0.18 * out, pelvis + 0.1 * out, self._ankle(time_s, sign)
            elbow, knee = (
                _bend(shoulder, wrist, 0.28, out - up),
                _bend(hip, ankle, 0.44, self._ahead + 0.4 * out),
            )
            limbs.append([shoulder, elbow, wrist, hip, knee, ankle])
        joints = np.concatenate(
            [[pelvis, neck, neck + 0.2 * up], np.stack(limbs, axis=1).reshape(-1, 3)]
        )
        return joints, pelvis + hand * (1 + 0.4 / np.linalg.norm(hand))


class Rally:
    """A rally whose serve is struck at time 0."""

    def __init__(self, plays: list[Play], landing_m: tuple[float, float]) -> None:
        self.plays = plays
        self.hits_s = np.cumsum([0, *(play.flight_s for play in plays)])  # ends with the landing
        self._points = np.array([*(play.contact_m for play in plays), (*landing_m, 0.03)])
        self._flights = [
            _flight(a, b, play.flight_s)
            for (a, b), play in zip(pairwise(self._points), plays, strict=True)
        ]
        timed = list(zip(self.hits_s.tolist(), plays, strict=False))
        self.players = [
            _Player(
                end,
                [hit for hit in timed if hit[1].contact_m[1] * end > 0],
                np.array([-3 * plays[0].contact_m[0], 3.3 * end, 0.88]),
            )
            for end in (1, -1)
        ]

    def shuttle_m(self, time_s: float) -> NDArray:
        stroke = int(np.searchsorted(self.hits_s, time_s, side="right")) - 1
        if 0 <= stroke < len(self._flights):
            return self._flights[stroke](time_s - self.hits_s[stroke])
        return self._points[0 if stroke < 0 else -1]
