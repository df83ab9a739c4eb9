"""The shuttle's path through the scored spots, by dynamic programming."""

import numpy as np
from numpy.typing import NDArray

_LOOK_BACK = 8  # frames that a link may span
_LINGER_FRAMES = 20
_LEVEL_PX = 2.5

# Costs are in the units of the spot network's logits.
_SPOT_BONUS = 1.3
_MAX_REWARD = 6.0
_RESTART_COST = 9.0
_TURN_COST = 3.0
_SKIP_COST = 0.6
_LINGER_COST = 0.1
_FAINT_LOGIT = -2.5
_FAST_PX_PER_S = 2200.0


def _lingering(spots: NDArray[np.float32]) -> NDArray[np.bool_]:
    """Mark spots at a height where something stays: a ticker, or a flicker. A shuttle falls."""
    level = np.where(spots[..., 2] > _FAINT_LOGIT, spots[..., 1], np.nan)
    padded = np.pad(level, ((_LINGER_FRAMES,) * 2, (0, 0)), constant_values=np.nan)
    frames_there = sum(
        (np.abs(spots[:, :, 1, None] - padded[start : start + len(spots), None]) < _LEVEL_PX).any(
            axis=2
        )
        for start in range(0, 2 * _LINGER_FRAMES + 1, 2)
    )
    return np.asarray(frames_there > 0.45 * _LINGER_FRAMES)


def trace_flight(time_s: NDArray[np.float64], spots: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the shuttle (frames, xy) given spots (frames, kept, [x, y, logit]); NaN if unseen.

    A link is cheap when it carries on the velocity that its start was reached with, dearer when
    it turns as at a hit, and dearest when it starts anew somewhere else.
    """
    frames, kept = spots.shape[:2]
    place = (spots[..., 0] + 1j * spots[..., 1]).ravel()
    reward = np.minimum(spots[..., 2].ravel() + _SPOT_BONUS, _MAX_REWARD)
    reward = np.where(_lingering(spots).ravel(), np.minimum(reward, -_LINGER_COST), reward)
    nodes = np.flatnonzero(reward > -4)
    place, reward, frame = place[nodes], reward[nodes], nodes // kept
    node_s = time_s[frame]
    starts = np.searchsorted(frame, np.arange(frames + 1))

    total = np.zeros(len(nodes))
    velocity = np.zeros(len(nodes), complex)
    parent = np.full(len(nodes), -1)
    best_total, best_node = 0.0, -1
    for now in np.unique(frame).tolist():
        here = slice(starts[now], starts[now + 1])
        past = slice(starts[max(0, now - _LOOK_BACK)], starts[now])
        total[here], parent[here] = best_total - _RESTART_COST, best_node
        if past.start < past.stop:
            gap_s = time_s[now] - node_s[past]
            step = (place[here, None] - place[past]) / gap_s
            speed = np.abs(step)
            surprise = np.abs(step - velocity[past]) / (120 + 0.3 * np.abs(velocity[past]))
            cost = np.minimum(
                surprise**2, _TURN_COST + speed * np.sqrt(30 * gap_s) / _FAST_PX_PER_S
            )
            linked = (
                total[past]
                - cost
                - (speed / _FAST_PX_PER_S) ** 2 / 2
                - _SKIP_COST * (30 * gap_s - 1)
            )
            choice = linked.argmax(axis=1)
            taken = np.flatnonzero(linked.max(axis=1) > total[here])
            total[here.start + taken] = linked[taken, choice[taken]]
            velocity[here.start + taken] = step[taken, choice[taken]]
            parent[here.start + taken] = past.start + choice[taken]
        total[here] += reward[here]
        leader = here.start + int(total[here].argmax())
        if total[leader] > best_total:
            best_total, best_node = total[leader], leader

    path = np.full((frames, 2), np.nan, np.float32)
    while best_node >= 0:
        path[frame[best_node]] = place[best_node].real, place[best_node].imag
        best_node = parent[best_node]
    return path
