"""Each training job, for a few steps, gives a model that the trackers can use."""

import shutil
from pathlib import Path

import matplotlib
import numpy as np
import pytest

from videoproc.models.store import NAMES, Models
from videoproc.play.strokes import read_stretch
from videoproc.tracking.stretches import find_stretches
from videoproc.training.own_tracks import track_video
from videoproc.training.pose_data import PATCH_PEOPLE, PATCH_PX

pytest.importorskip("torch", reason="training needs the train extra")

CLIP, MATCH = "cup1_00008.mp4", "m15"


@pytest.fixture(scope="module")
def small(data, tmp_path_factory):
    """A data folder with one clip and one match."""
    folder = tmp_path_factory.mktemp("data")
    links = [f"rallies/{CLIP}", "rallies/shuttle.csv", "stills", "matches", f"tracks/{MATCH}.npz"]
    for name in [*links, "tracks/rallies.csv", "tracks/strokes.csv"]:
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).symlink_to(data / name)
    for name in ("rallies/clips.csv", "rallies/strokes.csv", "tracks/matches.csv"):
        header, *lines = (data / name).read_text().splitlines()
        kept = [line for line in lines if line.startswith((CLIP, MATCH))]
        (folder / name).write_text("\n".join([header, *kept]))
    return folder


def test_every_model_can_be_retrained(small, tmp_path):
    import train_board
    import train_ending
    import train_play
    import train_pose
    import train_shuttle
    import train_view

    out, work = tmp_path / "models", tmp_path / "work"
    train_view.main(small, out)
    for model in ("hits", "strokes"):
        train_play.main(model, small, out, work, steps=2, finish_steps=2)
    (work / "poses").mkdir()
    rng = np.random.default_rng(0)
    pixels = rng.integers(0, 200, (4, PATCH_PX, PATCH_PX, 4), np.uint8)
    joints = rng.uniform(60, 110, (4, PATCH_PEOPLE, 15, 2))
    np.savez(work / "poses/noise.npz", pixels=pixels, joints=joints)
    train_pose.main(small, out, work, steps=2)
    train_shuttle.main(small, out, work, steps=20)

    train_ending.main(small, out, work, steps=2)
    (fonts := tmp_path / "fonts").mkdir()
    shutil.copy(Path(matplotlib.get_data_path()) / "fonts/ttf/DejaVuSans.ttf", fonts)
    train_board.main(small, fonts, out, work, steps=2)

    models = Models.checked(out)
    assert all(models.key(name) != Models().key(name) for name in NAMES)
    (stretch,) = find_stretches(track_video(small / "rallies" / CLIP, models))
    assert stretch.tracks.time_s[-1] == pytest.approx(5, abs=0.1)
    assert all(0 <= contact.belief <= 1 for contact in read_stretch(stretch, models).contacts)
