import av
import numpy as np
import pytest

import videoproc
from media import NAMES, clicks, number_shown, numbered, onsets_s, sound_of
from rendering.encoding import images_of, write_video
from videoproc.media.clips import Clip, cut_clips, join_clips
from videoproc.media.index import index_video

SPANS = [(7, 52), (101, 143), (160, 199)]
CLICKS = [30, 120, 180]  # frames


def cut(source, folder, spans=SPANS):
    index = index_video(source)
    clips = [(Clip(index.chunk(a, b), index.time_s[b]), folder / f"{a}.mp4") for a, b in spans]
    cut_clips(index.chunk(spans[0][0], spans[-1][1]), clips, None)
    return [path for _, path in clips]


def shown(path):
    """Return the time of each numbered frame of a video."""
    with av.open(str(path)) as container:
        return {
            number_shown(f.to_ndarray(format="gray")): f.time for f in container.decode(video=0)
        }


@pytest.mark.parametrize("name", ["source.mp4", "source.ts", "source.mkv", "joined.ts"])
def test_a_reel_holds_the_right_frames_with_their_sound_in_chapters(tmp_path, name):
    images, sound = list(numbered(210)), clicks(7, np.divide(CLICKS, 30))
    parts = [
        write_video(
            tmp_path / name, images[a:b], options={"g": "40"}, sound=sound[a * 1470 : b * 1470]
        ).read_bytes()
        for a, b in ([(0, 110), (110, 210)] if name == "joined.ts" else [(0, 210)])
    ]
    (tmp_path / name).write_bytes(b"".join(parts))
    join_clips(
        [*zip(cut(tmp_path / name, tmp_path), "甲乙丙", strict=True)], reel := tmp_path / "reel.mp4"
    )

    shown_s = shown(reel)
    assert list(shown_s) == [frame for span in SPANS for frame in range(*span)]
    assert onsets_s(reel) == pytest.approx([shown_s[frame] for frame in CLICKS], abs=0.025)
    with av.open(str(reel)) as container:
        assert [own.name for own in (*container.streams.video, *container.streams.audio)] == [
            "h264",
            "aac",
        ]
        chapters = {
            c["metadata"]["title"]: c["start"] * c["time_base"] for c in container.chapters()
        }
    assert "".join(chapters) == "甲乙丙"
    assert list(chapters.values()) == pytest.approx([shown_s[a] for a, _ in SPANS], abs=0.002)


def test_clips_may_overlap_and_a_silent_source_gives_a_silent_track(tmp_path):
    one, other = cut(
        write_video(tmp_path / "silent.mp4", numbered(90)), tmp_path, [(7, 52), (40, 60)]
    )
    assert (list(shown(one)), list(shown(other))) == (list(range(7, 52)), list(range(40, 60)))
    time_s, level = sound_of(one)
    assert time_s[-1] == pytest.approx(1.5, abs=0.03)
    assert not level.any()


def test_loud_and_quiet_rallies_come_out_level(tmp_path):
    tone = np.sin(np.arange(44_100 * 7) / 9) * np.repeat([0.6, 0.01], 44_100 * 7 // 2)
    clips = cut(write_video(tmp_path / "a.mp4", numbered(210), sound=tone), tmp_path, SPANS[::2])
    loud, quiet = (list(sound_of(clip))[1].std() for clip in clips)
    assert loud == pytest.approx(quiet, rel=0.1)


def test_one_players_strokes_are_cut_with_an_overlay(named, copied):
    video, out, plain = named[0], copied, named[2]
    options = {"clips": "strokes", "player": NAMES[1].upper(), "stroke": "Smash", "overlay": True}
    (smash,) = [s for s in videoproc.analyze(video, out, **options).strokes if s.clip]
    assert (smash.player, smash.type, smash.rally) == (NAMES[1], "smash", 2)
    drawn = list(images_of(out / video.name / "strokes.mp4"))[45]
    source = next(images_of(video, smash.time_s - 0.01))
    changed = np.abs(drawn.astype(int) - source).max(axis=2) > 60
    assert 0.005 < changed.mean() < 0.06
    assert not any((out / rally.clip).exists() for rally in plain.rallies)


def test_a_highlight_is_followed_by_its_replay(named, copied):
    videoproc.analyze(named[0], copied, top=2, with_replay=True)
    with av.open(str(copied / named[0].name / "highlights.mp4")) as reel:
        titles = [chapter["metadata"]["title"].split(",")[0] for chapter in reel.chapters()]
    assert titles == ["Rally 1", "Rally 2", "Replay of rally 2"]
