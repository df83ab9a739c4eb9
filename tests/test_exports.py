"""Each export, read back with someone else's reader. The report's tests give WebVTT to Chromium."""

import json
from zipfile import ZipFile

import av
import numpy as np
import opentimelineio
import pandas
import pytest
from kloppy import sportscode

from media import NAMES


@pytest.fixture(scope="module")
def exports(named):
    return named[1] / named[0].name / "exports", named[2]


def test_sportscode(exports):
    folder, analysis = exports
    with (folder / "sportscode.xml").open("rb") as file:
        codes = sportscode.load(file).codes
    spans = [
        (c.timestamp.total_seconds(), c.end_timestamp.total_seconds())
        for c in codes
        if c.code == "Rally"
    ]
    assert spans == [(rally.start_s, rally.end_s) for rally in analysis.rallies]
    assert [c.labels["Player"] for c in codes if c.code != "Rally"] == [
        s.player for s in analysis.strokes
    ]


def test_dartfish(exports):
    folder, analysis = exports
    table = pandas.read_csv(folder / "dartfish.csv")
    assert list(table.columns[:3]) == ["Name", "Position", "Duration"]
    strokes = table[table.Name != "Rally"]
    assert list(strokes.Position) == [round(1000 * (s.time_s - 1)) for s in analysis.strokes]
    assert set(strokes.Player) == {f"'{NAMES[0]}", NAMES[1]}


def test_shuttleset(exports, data):
    folder, analysis = exports
    table = pandas.read_csv(folder / "shuttleset/set1.csv")
    assert list(table.columns) == list(
        pandas.read_csv(data / "matches/shuttleset_example.csv").columns
    )
    names = pandas.read_csv(data / "matches/class_names.csv", index_col="zh").type
    assert list(names[table.type]) == [stroke.type for stroke in analysis.strokes]
    ends = table.dropna(subset="getpoint_player")[
        ["roundscore_A", "roundscore_B", "getpoint_player"]
    ]
    assert ends.values.tolist() == [[1, 0, "A"], [1, 1, "B"], [2, 1, "A"]]
    assert (table.player_location_y > table.opponent_location_y).equals(table.player == "A")


def test_subrip(exports):
    folder, analysis = exports
    with av.open(str(folder / "strokes.srt")) as container:
        cues = [
            (float(p.pts * p.time_base), bytes(p).decode()) for p in container.demux() if p.size
        ]
    assert [time_s for time_s, _ in cues] == [stroke.time_s for stroke in analysis.strokes]
    assert "李: lift" in cues[1][1]
    assert not any("<" in text for _, text in cues)


@pytest.mark.parametrize(("kind", "options"), [("otio", {}), ("edl", {"rate": 30})])
def test_timelines(named, exports, kind, options):
    folder, analysis = exports
    for name, rallies in (("rallies", analysis.rallies), ("highlights", analysis.rallies[1:2])):
        timeline = opentimelineio.adapters.read_from_file(str(folder / f"{name}.{kind}"), **options)
        clips = list(timeline.find_clips())
        starts = [clip.source_range.start_time.to_frames() for clip in clips]
        assert starts == [round(30 * rally.clip_start_s) for rally in rallies]
        assert {clip.media_reference.target_url for clip in clips} == {named[0].as_uri()}


def test_parquet_and_openpose_agree_with_the_strokes_and_each_other(exports):
    folder, analysis = exports
    stroke = analysis.strokes[0]
    poses = pandas.read_parquet(folder / "poses.parquet").set_index(["frame", "side"]).sort_index()
    hitter = poses.loc[stroke.frame].loc[stroke.side]
    assert (hitter.x_m, hitter.y_m) == pytest.approx(
        (stroke.hitter_x_m, stroke.hitter_y_m), abs=0.4
    )
    assert 0.1 < poses.observed.mean() < 0.3
    assert pandas.read_parquet(folder / "shuttle.parquet").frame.is_monotonic_increasing
    with ZipFile(folder / "openpose.zip") as archive:
        people = json.loads(archive.read(f"frame_{stroke.frame:012}_keypoints.json"))["people"]
    near = np.reshape(people[-1]["pose_keypoints_2d"], (25, 3))
    assert near[4, :2] == pytest.approx((hitter.right_wrist_x_px, hitter.right_wrist_y_px), abs=0.1)
