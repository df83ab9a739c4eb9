from fractions import Fraction
from itertools import pairwise

import av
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
    samples = read_samples(index.batches(wanted, FRAMES)[0][0], set(wanted))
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


@pytest.mark.parametrize("offsets_s", [(0, 0, 0), (5000, 0, 40_000)])
@pytest.mark.parametrize(("codec", "options"), [FORMS["closed.mp4"], FORMS["mpeg2.ts"]])
def test_joined_recordings_play_one_after_another(tmp_path, codec, options, offsets_s):
    images, parts = list(numbered(150)), []
    for part, offset_s in enumerate(offsets_s):
        own, muxing = images[50 * part :][:50], {"output_ts_offset": str(offset_s)}
        parts.append(
            write_video(tmp_path / "a.ts", own, codec, 25, options, muxing=muxing).read_bytes()
        )
    (tmp_path / "a.ts").write_bytes(b"".join(parts))
    index = index_video(tmp_path / "a.ts")
    assert index.time_s == pytest.approx(np.arange(151) / 25)
    assert (index.cut_short_s, index.damaged) == (0, ())
    for start, stop in [(0, 150), (45, 55), (50, 60), (77, 130), (149, 150)]:
        shown = [number_shown(frame.picture.y) for frame in read_frames(index.chunk(start, stop))]
        assert shown == list(range(start, stop))


def test_a_tag_in_another_encoding_does_no_harm(tmp_path):
    path = write_video(tmp_path / "a.avi", numbered(30), "mpeg4")
    content = path.read_bytes()
    assert b"Lavf" in content
    path.write_bytes(content.replace(b"Lavf", "決勝".encode("shift_jis")))
    assert len([*read_frames(index_video(path).chunk())]) == 30


@pytest.mark.parametrize("name", ["a.mp4", "a.mkv"])
def test_times_have_not_drifted_after_two_hours(tmp_path, name):
    tick, count = Fraction(1001, 30_000), 216_000
    gop = write_video(
        tmp_path / "gop.mp4", numbered(100), rate=1 / tick, options={"bf": "0", "sc_threshold": "0"}
    )
    with av.open(str(gop)) as source, av.open(str(tmp_path / name), "w") as out:
        stream = out.add_stream_from_template(source.streams.video[0])
        contents = [bytes(packet) for packet in source.demux() if packet.size]
        for frame in range(count):
            packet = av.Packet(contents[frame % 100])
            packet.stream, packet.time_base, packet.is_keyframe = stream, tick, frame % 100 == 0
            packet.pts, packet.dts, packet.duration = frame, frame, 1
            out.mux(packet)
    index = index_video(tmp_path / name)
    frame = next(read_frames(index.chunk(index.frame_nearest(7200))))
    assert (frame.number, number_shown(frame.picture.y)) == (215_784, 84)
    assert frame.time_s == pytest.approx(215_784 * tick, abs=0.001)
    assert index.rate_hz == pytest.approx(29.97, abs=0.001)


@pytest.mark.parametrize(
    ("size", "rate", "cause"),
    [
        ((8704, 4608), 30, "8192 x 4320"),
        ((16, 16), 300, "limit is 240"),
        ((16, 16), Fraction(1, 3000), "limit is 24"),
    ],
)
def test_a_video_past_a_limit_is_refused(tmp_path, size, rate, cause):
    images = [np.zeros((*size[::-1], 3), np.uint8)] * (1 if size[0] > 16 else 40)
    path = write_video(tmp_path / "a.mkv", images, rate=rate, options={"preset": "ultrafast"})
    with pytest.raises(VideoError, match=cause):
        index_video(path)
