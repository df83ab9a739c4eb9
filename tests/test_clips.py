import av
import numpy as np
import pytest

from media import number_shown, numbered, sound_of
from rendering.encoding import images_of, write_video
from videoproc.media.clips import cut_clip, join_clips
from videoproc.media.index import index_video

SPANS = [(7, 52), (101, 143), (160, 199)]
CLICKS = [30, 120, 180]  # frames


def cut(source, folder):
    index, clips = index_video(source), [folder / f"{start}.mp4" for start, _ in SPANS]
    for (start, stop), clip in zip(SPANS, clips, strict=True):
        cut_clip(index.chunk(start, stop), index.time_s[stop], clip)
    return clips


@pytest.mark.parametrize("name", ["source.mp4", "source.ts", "source.mkv"])
def test_a_reel_holds_the_right_frames_with_their_sound(tmp_path, name):
    sound = np.zeros(44_100 * 7)
    for frame in CLICKS:
        sound[frame * 1470 :][:400] = 0.8 * np.sin(np.arange(400) / 4)
    source = write_video(tmp_path / name, numbered(210), options={"g": "40"}, sound=sound)
    join_clips(cut(source, tmp_path), reel := tmp_path / "reel.mp4")

    with av.open(str(reel)) as container:
        assert [stream.codec_context.name for stream in container.streams] == ["h264", "aac"]
        shown_s = {
            number_shown(f.to_ndarray(format="gray")): f.time for f in container.decode(video=0)
        }
    assert list(shown_s) == [frame for span in SPANS for frame in range(*span)]
    time_s, level = sound_of(reel)
    loud_s = time_s[np.abs(level) > 0.25]
    onsets_s = loud_s[np.diff(loud_s, prepend=-1) > 0.1]
    assert onsets_s == pytest.approx([shown_s[frame] for frame in CLICKS], abs=0.025)


def test_a_silent_source_gives_a_silent_track(tmp_path):
    clip = cut(write_video(tmp_path / "silent.mp4", numbered(210)), tmp_path)[0]
    time_s, level = sound_of(clip)
    assert len(list(images_of(clip))) == 45
    assert time_s[-1] == pytest.approx(1.5, abs=0.03)
    assert not level.any()
