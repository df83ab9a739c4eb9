"""The whole job on the rendered sample, which no model was trained on."""

import subprocess
import sys

import av
import pytest

import videoproc
from media import SAMPLE, SAMPLES, command, rows
from rendering.encoding import images_of, write_video

TIMELINE = rows(SAMPLES / "timeline.csv")


def test_the_rallies_and_strokes_are_found(demo):
    scores = videoproc.evaluate(demo[0], SAMPLES)["all"]
    assert scores.rally_f1.f1 == 1
    assert scores.hit_f1.f1 >= 0.95
    assert scores.side.value == 1
    assert scores.stroke_f1.f1 >= 0.8


def test_the_replay_is_linked_to_its_rally(demo):
    (replay,) = [row for row in TIMELINE if row["kind"] == "replay"]
    first, second, third = demo[1].rallies
    assert first.replay_start_s is third.replay_start_s is None
    span_s = (float(replay["start_s"]), float(replay["end_s"]))
    assert (second.replay_start_s, second.replay_end_s) == pytest.approx(span_s, abs=0.1)


def test_the_longest_rally_is_the_highlight(demo):
    out, analysis = demo
    (best,) = [rally for rally in analysis.rallies if rally.clip]
    assert (best.rally, best.highlight_rank) == (2, 1)
    for path in (out / best.clip, out / SAMPLE.name / "highlights.mp4"):
        with av.open(str(path)) as clip:
            assert 0 <= clip.duration / av.time_base - (best.end_s - best.start_s) < 1.6


def test_what_is_written_is_what_is_returned(demo):
    out, analysis = demo
    assert videoproc.load(out) == analysis
    for table in ("strokes.csv", "rallies.csv"):
        assert rows(out / SAMPLE.name / table) == rows(out / table)
    assert all((out / shot.keyframe).stat().st_size for shot in analysis.shots)


def test_players_stand_at_their_own_ends(demo):
    for stroke in demo[1].strokes:
        assert (stroke.hitter_y_m > 0) == (stroke.opponent_y_m < 0) == (stroke.side == "far")


def test_shots_are_exact_to_the_frame(tmp_path):
    assert command("shots", SAMPLE, "-o", tmp_path).returncode == 0
    shots = rows(tmp_path / SAMPLE.name / "shots.csv")
    assert [shot["first_frame"] for shot in shots] == [row["first_frame"] for row in TIMELINE]
    assert [shot["view"] == "court" for shot in shots] == [
        row["kind"] != "cutaway" for row in TIMELINE
    ]
    assert [shot["camera"] for shot in shots[:2]] == ["pan", "still"]
    assert {shot["exact"] for shot in shots} == {"1"}


def test_a_single_keyframe_loses_no_rally(demo, tmp_path):
    options = {"preset": "ultrafast", "g": "9999", "sc_threshold": "0"}
    write_video(tmp_path / SAMPLE.name, images_of(SAMPLE), options=options)
    rallies = videoproc.analyze(tmp_path, tmp_path / "out", clips="none").rallies
    assert [r.start_s for r in rallies] == pytest.approx(
        [r.start_s for r in demo[1].rallies], abs=0.2
    )


def test_a_plain_script_needs_no_main_guard_and_loads_no_torch(tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, videoproc\n"
        f"found = videoproc.analyze({str(SAMPLE)!r}, 'out', clips='all', workers=2)\n"
        "print(sum(rally.clip is not None for rally in found.rallies), 'torch' in sys.modules)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, cwd=tmp_path)
    assert (done.stdout, done.stderr) == ("3 False\n", "")
