import json
import os
import shutil

import pytest

import videoproc
from media import numbered, stamps
from rendering.encoding import write_video
from videoproc.models.store import SHIPPED, Models


@pytest.fixture
def run(rally, tmp_path):
    """A folder of one video, its output folder, and what the first run returned."""
    (videos := tmp_path / "videos").mkdir()
    shutil.copy(rally, videos)
    return videos, tmp_path / "out", videoproc.analyze(videos, tmp_path / "out")


def test_a_second_run_does_only_what_is_new(run):
    videos, out, first = run
    before, shares = stamps(out / "a.mp4"), []
    assert videoproc.analyze(videos, out, progress=shares.append) == first
    assert not shares

    write_video(videos / "b.mp4", numbered(30))
    both = videoproc.analyze(videos, out)
    assert [video.video for video in both.videos] == ["a.mp4", "b.mp4"]
    assert both.strokes == first.strokes != ()
    assert stamps(out / "a.mp4") == before


def test_a_changed_file_is_not_served_stale_even_with_its_old_size_and_date(run):
    videos, out, first = run
    path = videos / "a.mp4"
    old = path.stat()
    content = write_video(videos / ".other.mp4", numbered(30)).read_bytes()
    path.write_bytes(content.ljust(old.st_size, b"\0"))
    os.utime(path, ns=(old.st_atime_ns, old.st_mtime_ns))
    assert first.rallies
    assert not videoproc.analyze(videos, out).rallies
    assert not list(out.rglob("rally_*.mp4"))


def test_a_new_stroke_model_reuses_the_tracks_and_a_lost_clip_comes_back(run, tmp_path):
    videos, out, first = run
    (models := tmp_path / "models").mkdir()
    shutil.copy(SHIPPED / "strokes.onnx", models)
    (models / "strokes.json").write_text(json.dumps(Models().description("strokes") | {"steps": 0}))
    tracks = stamps(out / ".cache", "track-*/*")
    (out / first.rallies[0].clip).unlink()
    assert videoproc.analyze(videos, out, models=models) == first
    assert stamps(out / ".cache", "track-*/*") == tracks != {}
    assert (out / first.rallies[0].clip).exists()


def test_a_run_names_the_reel_and_exports_that_it_removes(run, caplog):
    videos, out, _ = run
    videoproc.analyze(videos, out, export="srt")
    assert not caplog.messages
    videoproc.analyze(videos, out, clips="none")
    assert [text.split(": ")[1] for text in caplog.messages] == [
        "exports/strokes.srt, highlights.mp4"
    ]


def test_a_damaged_cache_is_rebuilt(run):
    videos, out, first = run
    for path in stamps(out / ".cache"):
        path.write_bytes(path.read_bytes()[:200])
    assert videoproc.analyze(videos, out) == first
