from itertools import pairwise

import numpy as np

from videoproc.records.tracks import NO_BOARD, NO_KIT, Sightings
from videoproc.tracking.stretches import between_lulls


def test_a_camera_that_never_cuts_is_parted_only_between_rallies():
    rows, joints = [], np.full((2, 2, 15, 2), np.nan)
    for frame, time_s in enumerate(np.arange(700 * 25) / 25):
        spot = (640, 300 + 200 * np.sin(2 * time_s), 5 if time_s % 70 < 63 else -np.inf)
        rows.append((frame, time_s, np.eye(3), [spot] * 4, joints, NO_KIT, NO_BOARD))
    seen = Sightings.of(rows)
    parts = [between_lulls(seen, *span) for span in pairwise([-np.inf, 175, 350, 525, np.inf])]
    assert np.concatenate([part.frame for part in parts]).tolist() == list(range(len(rows)))
    assert all(part.time_s[0] % 70 > 64 for part in parts[1:])
