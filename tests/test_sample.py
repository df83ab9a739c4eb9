"""The whole job on the rendered sample, which no model was trained on."""

import subprocess
import sys
from itertools import pairwise

import av
import numpy as np
import pytest

import render_sample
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
            assert 0 <= clip.duration / av.time_base - (best.end_s - best.start_s) < 2.1


def test_what_is_written_is_what_is_returned(demo):
    out, analysis = demo
    assert videoproc.load(out) == analysis
    for table in ("strokes.csv", "rallies.csv"):
        assert rows(out / SAMPLE.name / table) == rows(out / table)
    assert all((out / shot.keyframe).stat().st_size for shot in analysis.shots)


def test_players_stand_at_their_own_ends(demo):
    for stroke in demo[1].strokes:
        assert (stroke.hitter_y_m > 0) == (stroke.opponent_y_m < 0) == (stroke.side == "far")


def test_the_score_the_players_and_the_flights_are_as_scripted(demo):
    rallies, strokes = demo[1].rallies, demo[1].strokes
    assert [(r.game, r.score_a_before, r.score_b_before, r.server, r.winner) for r in rallies] == [
        (1, 0, 0, "A", "A"),
        (1, 1, 0, "A", "B"),
        (1, 1, 1, "B", "A"),
    ]
    assert [r.winner_source for r in rallies] == ["scoreboard", "scoreboard", "rally"]
    assert all(s.player == {"near": "A", "far": "B"}[s.side] for s in strokes)
    assert [s.outcome for s in strokes if s.rally == 3] == ["returned"] * 3 + ["winner"]

    script = [take.rally for take in render_sample.takes() if take.kind == "live"]
    flights = [(r, a, b) for r in script for a, b in pairwise(r.hits_s)]
    landed_m = np.array([rally.shuttle_m(end_s)[:2] for rally, _, end_s in flights])
    speeds_kmh = [
        3600 * np.linalg.norm(r.shuttle_m(t + 0.001) - r.shuttle_m(t)) for r, t, _ in flights
    ]
    misses_m = np.linalg.norm([(s.landing_x_m, s.landing_y_m) for s in strokes] - landed_m, axis=1)
    assert np.median(misses_m) < 0.35
    assert np.median(np.abs(np.divide([s.speed_kmh for s in strokes], speeds_kmh) - 1)) < 0.15


def test_shots_are_exact_to_the_frame(tmp_path):
    assert command("shots", SAMPLE, "-o", tmp_path).returncode == 0
    shots = rows(tmp_path / SAMPLE.name / "shots.csv")
    assert [shot["first_frame"] for shot in shots] == [row["first_frame"] for row in TIMELINE]
    assert [shot["view"] == "court" for shot in shots] == [
        row["kind"] != "cutaway" for row in TIMELINE
    ]
    assert [shot["camera"] for shot in shots[:2]] == ["pan", "still"]
    assert {shot["exact"] for shot in shots} == {"1"}


@pytest.mark.parametrize("gop", ["300", "9999"])
def test_long_gops_lose_no_rally(demo, tmp_path, gop):
    options = {"preset": "ultrafast", "g": gop, "sc_threshold": "0"}
    write_video(tmp_path / SAMPLE.name, images_of(SAMPLE), options=options)
    rallies = videoproc.analyze(tmp_path, tmp_path / "out", clips="none").rallies
    assert [r.start_s for r in rallies] == pytest.approx(
        [r.start_s for r in demo[1].rallies], abs=0.2
    )


def test_a_plain_script_needs_no_main_guard_and_loads_no_torch(rally, tmp_path):
    script = tmp_path / "script.py"
    script.write_text(
        "import sys, videoproc\n"
        f"found = videoproc.analyze({str(rally)!r}, 'out', clips='all', workers=2)\n"
        "print(sum(rally.clip is not None for rally in found.rallies), 'torch' in sys.modules)\n"
    )
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, cwd=tmp_path)
    assert (done.stdout, done.stderr) == ("1 False\n", "")
