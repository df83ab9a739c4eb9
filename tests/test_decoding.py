from fractions import Fraction
from itertools import pairwise

import numpy as np
import pytest

from media import number_shown, numbered
from rendering.encoding import write_video
from videoproc.errors import VideoError
from videoproc.media.frames import read_frames, read_samples
from videoproc.media.index import index_video
from videoproc.records.tracks import FrameChanges
from videoproc.records.video import VideoIndex
from videoproc.scenes.survey import MAX_SAMPLE_GAP_S, sample_frames

FRAMES = 90
CLOSED = {"g": "20", "sc_threshold": "0"}
OPEN = {"x264-params": "open-gop=1:bframes=3:b-adapt=0:keyint=18:scenecut=0"}
FORMS = {
    "closed.mp4": ("libx264", CLOSED),
    "open.mp4": ("libx264", OPEN),
    "open.ts": ("libx264", OPEN),
    "open.mkv": ("libx264", OPEN),
    "b-frames.avi": ("libx264", {**CLOSED, "bf": "3", "b_strategy": "0"}),
    "one-keyframe.mp4": ("libx264", {"g": "999", "sc_threshold": "0"}),
    "hevc.mp4": ("libx265", {"x265-params": "log-level=none:keyint=20"}),
    "vp9.webm": ("libvpx-vp9", {"g": "20", "deadline": "realtime"}),
    "mpeg2.ts": ("mpeg2video", {"g": "15", "bf": "2"}),
    "mpeg4.avi": ("mpeg4", {"g": "20"}),
    "mjpeg.avi": ("mjpeg", {}),
}


@pytest.mark.parametrize("name", FORMS)
def test_any_chunk_gives_exactly_its_frames(tmp_path, name):
    codec, options = FORMS[name]
    rate = Fraction(30_000, 1001)
    index = index_video(write_video(tmp_path / name, numbered(FRAMES), codec, rate, options))
    assert index.time_s == pytest.approx(np.arange(FRAMES + 1) / float(rate), abs=0.0011)

    rng = np.random.default_rng(1)
    spans = [sorted(rng.choice(FRAMES + 1, 2, replace=False)) for _ in range(4)]
    for start, stop in [*pairwise([*index.key_frame[:6], FRAMES]), *spans]:
        frames = [
            (f.number, number_shown(f.picture.y), f.damaged)
            for f in read_frames(index.chunk(start, stop))
        ]
        assert frames == [(number, number, False) for number in range(start, stop)]

    wanted = sorted({*index.key_frame[::2].tolist(), 7, 50, FRAMES - 1})
    samples = read_samples(index.chunks_holding(wanted), set(wanted))
    assert [number_shown(frame.picture.y) for frame in samples] == wanted


def random_index(rng):
    frames = int(rng.integers(1, 40_000))
    keys = np.cumsum([0, *rng.integers(1, rng.choice([2, 60, 400, 50_000]), frames)])
    keys = keys[keys < frames]
    time_s = np.arange(frames + 1) / rng.choice([23.976, 25, 29.97, 60])
    return VideoIndex("video.mp4", np.arange(frames), time_s, keys, keys, keys, 0)


@pytest.mark.parametrize("seed", range(20))
def test_chunks_join_into_every_frame_once(seed):
    index = random_index(np.random.default_rng(seed))
    chunks = index.split(0, index.frame_count)
    parts = [FrameChanges.of([(n, 0, 0, 0, (0, 0, 0), False) for n in c.frames]) for c in chunks]
    assert FrameChanges.join(parts).frame.tolist() == list(range(index.frame_count))
    assert all(one.frames[-1] > other.frames[0] for one, other in pairwise(chunks))


@pytest.mark.parametrize("seed", range(20))
def test_the_survey_leaves_no_gap_that_a_rally_fits_in(seed):
    index = random_index(np.random.default_rng(seed))
    looks_s = index.time_s[[*sample_frames(index), -1]]
    assert looks_s[0] == 0
    assert np.diff(looks_s).max() <= MAX_SAMPLE_GAP_S + 0.05


@pytest.mark.parametrize("seed", range(10))
def test_a_written_time_names_its_own_frame(seed):
    rng = np.random.default_rng(seed)
    index = random_index(rng)
    for frame in rng.integers(index.frame_count, size=50):
        assert index.frame_at(index.time_s[frame]) == frame
        assert index.frame_nearest(round(index.time_s[frame], 3)) == frame


@pytest.mark.parametrize(
    ("name", "muxing"), [("a.mkv", None), ("a.mp4", {"movflags": "faststart"})]
)
def test_a_file_is_cut_short_only_if_its_end_is_missing(tmp_path, name, muxing):
    longer_sound = np.zeros(44_100 * 9)
    path = write_video(tmp_path / name, numbered(210), sound=longer_sound, muxing=muxing)
    assert index_video(path).cut_short_s < 0.1
    path = write_video(path, numbered(600), muxing=muxing)
    path.write_bytes(path.read_bytes()[:-6000])
    index = index_video(path)
    assert index.duration_s < 19
    assert index.duration_s + index.cut_short_s == pytest.approx(20, abs=0.2)


def test_a_recording_that_starts_inside_a_gop_is_whole(tmp_path):
    path = write_video(tmp_path / "a.ts", numbered(200), options={"g": "50", "sc_threshold": "0"})
    path.write_bytes(path.read_bytes()[188 * 30 :])
    index = index_video(path)
    assert (index.frame_count, round(index.cut_short_s)) == (150, 0)


def test_a_playlist_posing_as_a_video_is_not_followed(tmp_path):
    write_video(tmp_path / "private.mp4", numbered(5))
    (tmp_path / "list.mp4").write_text("ffconcat version 1.0\nfile private.mp4\n")
    with pytest.raises(VideoError, match="not a video"):
        index_video(tmp_path / "list.mp4")
