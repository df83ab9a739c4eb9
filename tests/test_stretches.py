import numpy as np

from videoproc.records.tracks import Sightings
from videoproc.tracking.stretches import find_stretches


def test_a_camera_that_never_cuts_is_parted_only_between_rallies():
    time_s = np.arange(700 * 25) / 25
    in_rally = time_s % 40 < 33
    spots = np.full((len(time_s), 4, 3), (0, 0, -np.inf), np.float32)
    spots[in_rally, 0] = np.c_[640 + 0 * time_s, 300 + 200 * np.sin(2 * time_s), 5 + 0 * time_s][
        in_rally
    ]
    homography = np.tile([[90, 20, 640], [0, -12, 450], [0, 0.035, 1]], (len(time_s), 1, 1))
    joints = np.full((len(time_s), 2, 2, 15, 2), np.nan, np.float32)
    stretches = list(
        find_stretches(Sightings(np.arange(len(time_s)), time_s, homography, spots, joints))
    )
    starts_s = np.array([stretch.tracks.time_s[0] for stretch in stretches])
    assert np.diff([*starts_s, 700]).max() <= 300
    assert (starts_s[1:] % 40 > 33).all()
