"""Runs that are killed, run out of disk or meet another, and then are run again."""

import os
import pickletools
import shutil
import signal
import subprocess
import time

import numpy as np
import psutil
import pytest

import videoproc
from media import command, words
from videoproc.results.root import claimed

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs signals and process limits")


def visible(out):
    names = (path.relative_to(out) for path in out.rglob("*") if path.is_file())
    return {name: (out / name).read_bytes() for name in names if "/." not in f"/{name}"}


@pytest.fixture(scope="module")
def whole(rally, tmp_path_factory):
    """An undisturbed run's folder, and how long that took."""
    out, began = tmp_path_factory.mktemp("runs") / "whole", time.monotonic()
    assert command("analyze", rally, "-o", out).returncode == 0
    return out, time.monotonic() - began


def stopped(rally, out, after_s, sign):
    """Stop a run, see that nothing of it lives on, and return what it printed."""
    run = psutil.Popen(
        words("analyze", rally, "-o", out), stderr=subprocess.PIPE, start_new_session=True
    )
    time.sleep(after_s)
    # A terminal sends Ctrl-C to the workers too.
    (os.killpg if sign == signal.SIGINT else os.kill)(run.pid, sign)
    return run.communicate(timeout=30)[1].decode()  # returns once the workers' stderr closes too


def test_twenty_kills_leave_only_whole_files_and_the_same_results(rally, whole):
    rng, expected = np.random.default_rng(0), visible(whole[0])
    for round_ in range(2):
        out = whole[0].with_name(f"killed{round_}")
        for kill in range(10):
            if kill % 4 == 3:  # or the later kills would find all the work done
                shutil.rmtree(out / ".cache", ignore_errors=True)
            stopped(rally, out, rng.uniform(0.05, 0.9) * whole[1], signal.SIGKILL)
            assert visible(out).items() <= expected.items()
        assert command("analyze", rally, "-o", out).returncode == 0
        assert visible(out) == expected
        assert not list(out.rglob("*partial"))


@pytest.mark.parametrize("share", [0.2, 0.6])
def test_ctrl_c_stops_quietly(rally, whole, share):
    out = whole[0].with_name(f"interrupted{share}")
    assert "Traceback" not in stopped(rally, out, share * whole[1], signal.SIGINT)
    assert visible(out).items() <= visible(whole[0]).items()


@pytest.mark.parametrize("failing", ["zip", "mp4"])
def test_a_full_disk_is_named_and_the_next_run_finishes(rally, whole, failing):
    import resource

    limit = {"zip": 40_000, "mp4": 90_000}[failing]

    out = whole[0].with_name(f"full_{failing}")
    if failing == "mp4":
        videoproc.analyze(rally, out, clips="none")
    done = command(
        *("analyze", rally, "-o", out),
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (limit, limit)),
    )
    assert (done.returncode, "Traceback" in done.stderr) == (1, False)
    assert f".{failing}: File too large" in done.stderr
    assert not [*out.rglob("*partial"), *out.rglob("clips/*")]
    assert command("analyze", rally, "-o", out).returncode == 0
    assert visible(out) == visible(whole[0])


def test_a_second_run_into_the_same_folder_is_turned_away(rally, whole):
    with claimed(whole[0], {}):
        done = command("analyze", rally, "-o", whole[0], "--clips", "none")
    assert (done.returncode, "another videoproc" in done.stderr) == (2, True)
    assert videoproc.load(whole[0]).rallies[0].clip


def test_a_rerun_keeps_the_users_files_and_edits(rally, whole, tmp_path):
    out = shutil.copytree(whole[0], tmp_path / "out")
    theirs = [
        out / "strokes.csv",
        out / "a.mp4/rallies.csv",
        out / "a.mp4/clips/mine.mp4",
        out / "a.mp4/highlights.mp4",
    ]
    for number, path in enumerate(theirs):
        path.write_text(f"edit {number}")
    videoproc.analyze(rally, out, clips="none")
    assert {f"edit {number}".encode() for number in range(4)} <= set(visible(out).values())
    assert not list(out.rglob("clips/rally_*"))


def test_a_pickle_in_the_cache_is_never_loaded(rally, whole, tmp_path):
    out = shutil.copytree(whole[0], tmp_path / "out")
    trap = f"cos\nmkdir\n(V{tmp_path / 'sprung'}\ntR.".encode()
    assert [op.name for op, *_ in pickletools.genops(trap)][-2] == "REDUCE"
    for path in (out / ".cache").rglob("*.zip"):
        path.write_bytes(trap)
    assert videoproc.analyze(rally, out) == videoproc.load(whole[0])
    assert not (tmp_path / "sprung").exists()
