"""The files that users give us, and the tables that we give them."""

import os
import shutil
from pathlib import Path

import pytest

import videoproc
from media import ROOT, SAMPLES, command, rows, stamps
from videoproc import Rally, Stroke, UsageError, Video
from videoproc.batch.discovery import find_videos
from videoproc.batch.options import read_job
from videoproc.records.play import Match
from videoproc.results.folder import Folder
from videoproc.results.labels import Label, read_labels
from videoproc.results.match_file import read_match
from videoproc.results.tables import write_table

HEADER = "video,time_s,side,type\n"


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "a.mp4,63.5,near,net_shot\n",
        "\ufeffVideo;Time_s;Side;Type\r\na.mp4;63,5;Near;Net shot\r\n;;;\r\n",
        "Final, game 1\n\nvideo\ttime s\tside\ttype\n\na.mp4\t0:01:03.5\tNEAR\tnet-shot",
        'side, type, video, time_s\nnear, net_shot, "a.mp4", 1:03.500\n',
        "video;time_s;side;type\na.mp4;63,500;near;net_shot",
        HEADER + 'a.mp4,"63,5",near,net_shot',
    ],
)
def test_labels_read_the_same_however_they_were_saved(tmp_path, text):
    (tmp_path / "strokes.csv").write_bytes(text.encode())
    assert read_labels(tmp_path)["a.mp4"].strokes == [Label("", 63.5, "near", {"net_shot"}, None)]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (HEADER + "a.mp4,soon,near,lift", "line 2: time_s is 'soon'"),
        (HEADER + "\na.mp4,1,left,lift", "line 3: side is 'left'"),
        (HEADER + "a.mp4,1,near,lob", "type is 'lob'"),
        (HEADER + 'a.mp4,"1,248",near,lift', "must be 1248 or 1.248"),
        (HEADER + "a.mp4,1,5,near,lift", "more cells"),
        ("video,side\na.mp4,near", "no header row"),
    ],
)
def test_bad_labels_are_refused_with_their_place(tmp_path, text, cause):
    (tmp_path / "strokes.csv").write_text(text)
    with pytest.raises(UsageError, match=f"strokes.csv.*{cause}"):
        read_labels(tmp_path)


def test_the_example_job_names_the_sample():
    options = read_job(ROOT / "jobs/example.toml")
    assert [path.resolve() for path in options["paths"]] == [SAMPLES]
    assert options["clips"] == "highlights"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("top = 1\nwokers = 2", "line 2: unknown option wokers; did you mean workers"),
        ("workers = true", "whole number"),
        ("out =", "line 1"),
    ],
)
def test_bad_job_files_are_refused(tmp_path, text, cause):
    (tmp_path / "job.toml").write_text(text + "\n")
    with pytest.raises(UsageError, match=f"job.toml.*{cause}"):
        read_job(tmp_path / "job.toml")


@pytest.mark.parametrize("name", ["=1+1.mp4", "-a.mp4", "@a.mp4", "'a.mp4", " 決勝, día;1.mp4"])
def test_a_name_stays_text_and_comes_back_whole(tmp_path, name):
    video = Video(video=name, status="failed")
    for kind, records in ((Video, [video]), (Rally, []), (Stroke, [])):
        write_table(Folder(tmp_path), kind, records)
    assert rows(tmp_path / "videos.csv")[0]["video"][0] not in "=+-@"
    assert videoproc.load(tmp_path).videos == (video,)


def test_videos_are_found_once_under_distinct_names(tmp_path):
    names = "x/a.mp4 x/a.MKV x/deep/a.mp4 x/.h.mp4 x/a.txt x/out/b.mp4 x/out/a.mp4/c.mp4 y/a.mp4"
    for name in names.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    Folder(tmp_path / "x/out/a.mp4").put("shots.csv", b"")
    (tmp_path / "x/deep/loop").symlink_to(tmp_path / "x")
    found = find_videos([tmp_path / "x", tmp_path / "y", tmp_path / "x/a.MKV"], tmp_path / "x/out")
    assert list(found) == ["a.MKV", "x/a.mp4", "deep/a.mp4", "out/b.mp4", "y/a.mp4"]


def test_a_table_that_is_not_ours_is_not_replaced(tmp_path):
    (tmp_path / "strokes.csv").write_text("labels")
    with pytest.raises(UsageError, match="would replace it"):
        videoproc.analyze(SAMPLES, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["labels"]


def contents(folder):
    return {path.name: path.read_text() for path in folder.iterdir() if path.is_file()}


def test_only_our_own_unedited_stale_files_are_removed(tmp_path):
    folder = Folder(tmp_path)
    for name in ("kept", "stale", "edited"):
        folder.put(name, b"ours")
    for name in ("edited", "theirs"):
        (tmp_path / name).write_text("theirs")
    folder.keep_only(["kept"])
    assert contents(tmp_path) == {"kept": "ours", "edited": "theirs", "theirs": "theirs"}


def test_an_edit_stays_until_there_is_news_and_is_then_kept_beside_it(tmp_path):
    folder = Folder(tmp_path)
    folder.put("a.csv", b"one")
    (tmp_path / "a.csv").write_text("first edit")
    folder.put("a.csv", b"one")
    assert contents(tmp_path) == {"a.csv": "first edit"}
    folder.put("a.csv", b"two")
    (tmp_path / "a.csv").write_text("second edit")
    folder.put("a.csv", b"three")
    folder.put("a.csv", b"four")
    folder.keep_only(["a.csv"])
    kept = {"a.edited.csv": "first edit", "a.edited2.csv": "second edit"}
    assert contents(tmp_path) == {"a.csv": "four", **kept}


@pytest.mark.parametrize("name", ["final.toml", "final.mp4.toml"])
def test_a_match_file_is_read_as_people_type_it(tmp_path, name):
    (tmp_path / name).write_bytes(
        '\ufeffNear = " 李  Li "\r\n\r\nFAR="Bo"\r\npoints = "15"'.encode()
    )
    assert read_match(tmp_path / "final.mp4") == Match("李 Li", "Bo", 15)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"near = Li", "line 1.*in quotes"),
        (b"points = 11", "15 or 21"),
        (b"near = 'Li'\nfar = 'li'", "both"),
        (b"\nneer = 'Li'", "line 2.*did you mean near"),
        (b"\nnear = 'Mar\xedn'", "line 2: not UTF-8"),
    ],
)
def test_a_bad_match_file_is_refused(tmp_path, content, cause):
    (tmp_path / "final.toml").write_bytes(content)
    with pytest.raises(UsageError, match=f"final.toml.*{cause}"):
        read_match(tmp_path / "final.mp4")


def test_a_run_leaves_nothing_at_home_and_needs_no_right_to_write_beside_the_video(rally, tmp_path):
    """ONNX Runtime's telemetry, which is on unless `CI` is set, begins with an identifier there."""
    home, videos = tmp_path / "home", tmp_path / "videos"
    for folder in (home, videos):
        folder.mkdir()
    Path(shutil.copy(rally, videos)).chmod(0o444)
    videos.chmod(0o555)
    before = videos.stat().st_mtime_ns, stamps(videos)
    plain = {name: os.environ[name] for name in ("PATH", "SYSTEMROOT") if name in os.environ}
    done = command("analyze", videos, "-o", tmp_path / "out", env=plain | {"HOME": str(home)})
    assert "Rallies: 1" in done.stdout, done.stderr
    assert not stamps(home)
    assert (videos.stat().st_mtime_ns, stamps(videos)) == before
