"""The files that users give us, and the tables that we give them."""

import pytest

import videoproc
from media import ROOT, SAMPLES, rows
from videoproc import Rally, Stroke, UsageError, Video
from videoproc.batch.discovery import find_videos
from videoproc.batch.job import read_job
from videoproc.results.files import drop_stale, mark_output
from videoproc.results.labels import Label, read_labels
from videoproc.results.tables import write_table

HEADER = "video,time_s,side,type\n"


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "a.mp4,63.5,near,net_shot\n",
        "\ufeffVideo;Time_s;Side;Type\r\na.mp4;63,5;Near;Net shot\r\n;;;\r\n",
        "Final, game 1\n\nvideo\ttime s\tside\ttype\n\na.mp4\t0:01:03.5\tNEAR\tnet-shot",
        'side, type, video, time_s\nnear, net_shot, "a.mp4", 1:03.500\n',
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
        ("wokers = 2", "did you mean workers"),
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
        write_table(tmp_path, kind, records)
    assert rows(tmp_path / "videos.csv")[0]["video"][0] not in "=+-@"
    assert videoproc.load(tmp_path).videos == (video,)


def test_videos_are_found_once_under_distinct_names(tmp_path):
    names = "x/a.mp4 x/a.MKV x/deep/a.mp4 x/.h.mp4 x/a.txt x/out/b.mp4 x/out/a.mp4/c.mp4 y/a.mp4"
    for name in names.split():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).touch()
    mark_output(tmp_path / "x/out")
    drop_stale(tmp_path / "x/out/a.mp4", "clips", [])
    (tmp_path / "x/deep/loop").symlink_to(tmp_path / "x")
    found = find_videos([tmp_path / "x", tmp_path / "y", tmp_path / "x/a.MKV"], tmp_path / "x/out")
    assert list(found) == ["a.MKV", "x/a.mp4", "deep/a.mp4", "out/b.mp4", "y/a.mp4"]


def test_a_table_that_is_not_ours_is_not_replaced(tmp_path):
    (tmp_path / "strokes.csv").write_text("labels")
    with pytest.raises(UsageError, match="would replace it"):
        videoproc.analyze(SAMPLES, tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["labels"]


def test_only_our_own_unedited_stale_files_are_removed(tmp_path):
    kept, stale, edited, theirs = paths = [tmp_path / name for name in "abcd"]
    for path in paths:
        path.write_text("clip")
    drop_stale(tmp_path, "clips", [kept, stale, edited])
    edited.write_text("trimmed clip")
    drop_stale(tmp_path, "clips", [kept])
    assert [path for path in paths if path.exists()] == [kept, edited, theirs]
