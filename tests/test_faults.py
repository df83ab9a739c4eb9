import pytest

import videoproc
from media import SAMPLE, command, numbered, rows
from rendering.encoding import images_of, write_video


@pytest.fixture(scope="module")
def mixed(tmp_path_factory):
    """A run over one good video and several that are not."""
    folder = tmp_path_factory.mktemp("mixed")
    good = write_video(
        folder / "=final:2.mp4",
        images_of(SAMPLE, 3, 16),
        options={"preset": "ultrafast", "g": "60"},
        muxing={"movflags": "faststart"},
    )
    content = good.read_bytes()
    (folder / "empty.mp4").touch()
    (folder / "text.mp4").write_text("not a video\n" * 50)
    (folder / "cut_short.mp4").write_bytes(content[: len(content) * 3 // 4])
    (folder / "link.mp4").symlink_to(folder / "gone.mp4")
    write_video(folder / "bars.mp4", numbered(60))
    write_video(folder / "slides.mp4", numbered(20), rate=1)
    done = command("analyze", ".", "-o", "out", "--clips", "none", cwd=folder)
    assert good.read_bytes() == content
    return done, {video.video: video for video in videoproc.load(folder / "out").videos}


@pytest.mark.parametrize(
    ("name", "status", "cause"),
    [
        ("empty.mp4", "failed", "empty"),
        ("text.mp4", "failed", "not a video"),
        ("link.mp4", "failed", "cannot be opened: No such file"),
        ("slides.mp4", "failed", "frames a second"),
        ("cut_short.mp4", "partial", "13.0 s is lost"),
        ("bars.mp4", "done", "badminton court"),
    ],
)
def test_each_problem_is_named_with_its_cause(mixed, name, status, cause):
    done, videos = mixed
    assert videos[name].status == status
    assert cause in videos[name].message
    assert "Error" not in videos[name].message
    assert f"{name}: {status}: {videos[name].message}" in done.stdout + done.stderr


def test_the_good_video_finishes_beside_the_bad(mixed):
    done, videos = mixed
    assert done.returncode == 1
    assert "Traceback" not in done.stderr
    assert (videos["=final:2.mp4"].status, videos["=final:2.mp4"].rallies) == ("done", 1)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["analyze", "missing", "-o", "out"], "no such file"),
        (["analyze", ".", "-o", "out"], "no video files"),
        (["analyze", SAMPLE], "output folder"),
        (["analyze", SAMPLE, "-o", "out", "--clips", "some"], "highlights, all, strokes, none"),
        (["analyze", SAMPLE, "-o", "out", "--export", "srt,sportcode"], "did you mean sportscode"),
        (["analyze", SAMPLE, "-o", "out", "--stroke", "smush"], "did you mean smash"),
        (["analyze", SAMPLE, "-o", "out", "--length", "long"], "such as 90 or 1:30"),
        (["analyze", SAMPLE, "-o", "out", "--workers", "0"], "1 or more"),
        (["analyze", SAMPLE, "-o", "out", "--models", "."], "holds no model"),
        (["analyze", SAMPLE, "-o", "out", "--device", "cuda"], "no CUDA provider"),
        (["analyze", "--job", "missing.toml"], "missing.toml"),
        (["evaluate", ".", "."], "holds no analysis"),
    ],
)
def test_a_wrong_call_exits_with_2_and_writes_nothing(tmp_path, arguments, cause):
    done = command(*arguments, cwd=tmp_path)
    assert done.returncode == 2
    assert cause in done.stderr
    assert not list(tmp_path.iterdir())


def test_a_job_file_holds_the_options(tmp_path):
    write_video(tmp_path / "bars.mp4", numbered(30))
    (tmp_path / "job.toml").write_text('paths = "bars.mp4"\nout = "results"\nWorkers = 1\n')
    assert command("analyze", "--job", tmp_path / "job.toml").returncode == 0
    assert [row["status"] for row in rows(tmp_path / "results/videos.csv")] == ["done"]
