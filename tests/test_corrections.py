import pytest

import videoproc
from media import NAMES, stamps
from videoproc import UsageError
from videoproc.results.corrections import read_corrections

HEADER = "time_s,side,change,value\n"


@pytest.fixture
def corrected(named, copied):
    """A function that runs again with some rows of corrections, and checks that they stay."""

    def run(text, **options):
        (path := copied / named[0].name / "corrections.csv").write_text(HEADER + text)
        analysis = videoproc.analyze(named[0], copied, **{"clips": "none", **options})
        assert path.read_text() == HEADER + text
        assert videoproc.load(copied) == analysis
        return analysis

    return run


def test_strokes_are_changed_added_and_deleted_without_a_cluster(named, corrected, monkeypatch):
    monkeypatch.setattr("videoproc.batch.connection.LocalCluster", None)
    serve, lift, clear, drop, *_ = named[2].strokes
    after = corrected(
        f"{serve.time_s + 0.1},near,type,long serve\n"
        f"{lift.time_s},,time,{lift.time_s + 0.2}\n"
        f"{clear.time_s},near,side,far\n"
        f"{drop.time_s},far,delete stroke,\n"
        "0:51,far,add stroke,block\n"
        "2,near,type,lift\n"
    )
    one, two, three, four, *_, added = after.strokes
    assert (one.type, one.confidence, one.corrected) == ("long_serve", 1, True)
    assert (two.time_s, two.frame) == (pytest.approx(lift.time_s + 0.2), lift.frame + 6)
    assert (three.side, three.player, three.hitter_y_m) == ("far", NAMES[1], clear.opponent_y_m)
    assert (four.stroke, four.time_s, four.corrected) == (4, named[2].strokes[4].time_s, False)
    assert (added.rally, added.stroke, added.time_s, added.type) == (3, 5, 51, "block")
    assert after.rallies[0].sequence.startswith("long_serve lift")
    assert after.videos[0].message == "corrections.csv, line 7: nothing to correct at 2 s"


def test_corrections_reach_scores_ranks_and_labels(named, copied, corrected):
    clips = stamps(copied, "clips/*")
    after = corrected(
        "25,,delete rally,\n48,,winner,far\n48,,score a,20\n48,,score b,1\n", clips="all"
    )
    first, last = after.rallies
    assert (last.rally, last.winner, last.winner_source) == (2, NAMES[1], "correction")
    assert (last.score_a_before, last.score_b_before, last.pressure) == (20, 1, "game point")
    assert first.highlight_rank or last.highlight_rank
    assert stamps(copied, "clips/*").items() < clips.items()
    scores = videoproc.evaluate(named[1], copied)["all"]
    assert (scores.hit_f1.right, scores.hit_f1.labelled) == (first.strokes + last.strokes,) * 2


def test_a_rally_is_added(corrected):
    after = corrected("41.8,,add rally,44\n42.5,far,add stroke,short serve\n43,,end reason,net\n")
    added = after.rallies[2]
    assert (added.start_s, added.end_s, added.sequence) == (41.8, 44, "short_serve")
    assert (added.server_side, added.winner_side, added.end_reason) == ("far", "near", "net")
    assert after.strokes[-1].rally == 4


def read(tmp_path, content, name="corrections.csv"):
    (tmp_path / "a.mp4").mkdir(exist_ok=True)
    (tmp_path / "a.mp4" / name).write_bytes(content.encode())
    fixes = read_corrections(tmp_path, ["a.mp4"], ["net_shot"])["a.mp4"]
    return [(fix.time_s, fix.side, fix.change, fix.value) for fix in fixes]


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "3723.5,near,type,net_shot\n3723.5,,score_a,7",
        "\ufeffMy notes;;\r\n\r\nTime_s;Side;Change;Value\r\n"
        "1:02:03,5;Near;Type;Net shot\r\n;;;\r\n3723,5;;Score A;7,0\r\n",
    ],
)
def test_corrections_read_the_same_however_they_were_saved(tmp_path, text):
    assert read(tmp_path, text) == [
        (3723.5, "near", "type", "net_shot"),
        (3723.5, None, "score_a", 7),
    ]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("5,near,type,lob", "value is 'lob'"),
        ("5,,add stroke,", "side is ''"),
        ("5,,score a,4.5", "a score from 0 to 29"),
        ("5,,add rally,4", "after its start"),
        ("5,,rename,x", "change is 'rename'"),
    ],
)
def test_a_bad_correction_is_refused_with_its_line(tmp_path, row, cause):
    with pytest.raises(UsageError, match=f"corrections.csv, line 2: .*{cause}"):
        read(tmp_path, HEADER + row)


def test_a_second_download_is_not_passed_over(tmp_path):
    read(tmp_path, HEADER)
    with pytest.raises(UsageError, match="keep one"):
        read(tmp_path, HEADER, "corrections (1).csv")
