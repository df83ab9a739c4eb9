import cv2
import pytest

from media import filmed, texture
from rendering.encoding import write_video
from videoproc.media.index import index_video
from videoproc.scenes.shots import list_shots, watch_chunk

CODECS = {
    "h264": ("libx264", {"preset": "veryfast", "g": "30"}),
    "mpeg2": ("mpeg2video", {"bf": "2", "b": "6M"}),
    "hevc, no vectors": ("libx265", {"preset": "ultrafast", "x265-params": "log-level=none"}),
}
MOVES = [{"pan": 0.2}, {"pan": -0.06}, {"tilt": 0.1}, {"zoom": 1.3}, {"zoom": 0.85}]


def only_shot(folder, images, codec):
    name, options = CODECS[codec]
    index = index_video(write_video(folder / "move.mkv", images, name, options=options))
    changes = watch_chunk(index.chunk())
    (shot,) = list_shots("move.mkv", index, changes, [], changes.frame[:0])
    return shot


def check(shot, move):
    ((kind, amount),) = move.items()
    rest = 1 if kind == "zoom" else 0
    assert shot.camera == kind
    assert getattr(shot, kind) - rest == pytest.approx(amount - rest, rel=0.05)


@pytest.mark.parametrize("move", MOVES, ids=str)
@pytest.mark.parametrize(("codec", "still"), [*zip(CODECS, ("s01", "s11", "s21"), strict=True)])
def test_known_moves_over_real_frames(tmp_path, data, codec, still, move):
    image = cv2.imread(str(data / f"stills/courts/{still}.jpg"))
    check(only_shot(tmp_path, filmed(image, 45, **move), codec), move)


def test_a_known_pan_over_a_texture(tmp_path):
    check(only_shot(tmp_path, filmed(texture(0), 45, pan=0.2), "h264"), {"pan": 0.2})


@pytest.mark.parametrize("codec", CODECS)
def test_a_moving_player_is_not_a_moving_camera(tmp_path, codec):
    def images():
        for step in range(30):
            image = texture(0)
            image[200:560, 100 + 12 * step :][:, :300] = texture(1, (300, 360))
            yield image

    shot = only_shot(tmp_path, images(), codec)
    assert shot.camera == "still"
    assert (shot.pan, shot.tilt, shot.zoom) == pytest.approx((0, 0, 1), abs=0.002)
