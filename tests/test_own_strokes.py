"""Training on a run's own results, with a coach's classes, and analysing with what was learned."""

import csv
import subprocess
import sys

import pytest

import videoproc
from media import rows, stamps
from videoproc import Source, UsageError

ATTACKS = ("smash", "drop", "clear")


@pytest.fixture
def labels(copied):
    """A run's folder in which a coach has renamed the types, and added a column."""
    strokes = rows(copied / "strokes.csv")
    for row in strokes:
        row["type"] = "Over head" if row["type"] in ATTACKS else "under arm"
        row["Went well"] = "yes" if row["side"] == "near" else "no"
    with (copied / "strokes.csv").open("w", encoding="utf-8", newline="") as table:
        writer = csv.DictWriter(table, strokes[0], delimiter=";")
        writer.writeheader()
        writer.writerows(strokes)
    return copied


@pytest.mark.parametrize("model", ["svm", "shipped", "cnn3d-rgb"])
def test_own_types_replace_ours(named, labels, tmp_path, model):
    for package in {"shipped": ["torch"], "cnn3d-rgb": ["torchvision"]}.get(model, []):
        pytest.importorskip(package, reason="networks need the train extra")
    tracks = stamps(labels / ".cache", "track-*/*")
    made = videoproc.train(labels, tmp_path / "model", model, source=Source(videos=named[0].parent))
    assert (made.classes, made.trial) == ({"over_head": 8, "under_arm": 13}, None)
    script = (
        "import sys, videoproc; videoproc.analyze(*sys.argv[1:3], models=sys.argv[3], "
        "clips='none'); assert 'torch' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script, named[0], labels, tmp_path / "model"], check=True)
    expected = ["over_head" if s.type in ATTACKS else "under_arm" for s in named[2].strokes]
    assert [stroke.type for stroke in videoproc.load(labels).strokes] == expected
    assert stamps(labels / ".cache", "track-*/*") == tracks


def test_types_too_rare_to_learn_from_corrections_stay_as_they_were(named, copied, tmp_path):
    made = videoproc.train(copied, tmp_path / "model", "svm", source=Source(videos=named[0].parent))
    assert {stroke.type for stroke in named[2].strokes} > made.classes.keys()
    again = videoproc.analyze(named[0], copied, models=tmp_path / "model", clips="none")
    assert [s.type for s in again.strokes] == [s.type for s in named[2].strokes]


def test_any_column_can_be_learned_and_goes_into_label(named, labels, tmp_path):
    videoproc.train(
        labels, tmp_path / "model", "fisher", source=Source("went well", named[0].parent)
    )
    strokes = videoproc.analyze(named[0], labels, models=tmp_path / "model", clips="none").strokes
    assert [(s.type, s.label) for s in strokes] == [
        (s.type, "yes" if s.side == "near" else "no") for s in named[2].strokes
    ]


def test_one_match_is_too_few_to_compare_on(named, labels, tmp_path):
    with pytest.raises(UsageError, match="two or more matches"):
        videoproc.compare(labels, tmp_path / "table.csv", source=Source(videos=named[0].parent))


def test_fine_tuning_starts_from_the_shipped_network():
    torch = pytest.importorskip("torch", reason="networks need the train extra")
    import numpy as np

    from videoproc.models.store import Models
    from videoproc.training.networks import ShippedNet

    volumes, context = torch.rand(3, 4, 12, 24, 24), torch.randn(3, 661)
    theirs = Models().network("strokes")(volumes.numpy(), context.numpy())[0]
    ours = ShippedNet(context.shape[1], np.array(["smash", "lift"])).eval()(volumes, context)
    assert ours.detach().numpy() == pytest.approx(theirs[:, [8, 4]], abs=0.01)


def test_the_technique_export(named):
    table = rows(named[1] / named[0].name / "exports/technique.csv")
    assert [(int(row["rally"]), int(row["stroke"])) for row in table] == [
        (s.rally, s.stroke) for s in named[2].strokes
    ]
    assert {row["measured_in"] for row in table} == {"picture plane"}
    raised, low = (
        [float(row["arm_angle_deg"]) for row in table if (row["type"] in ATTACKS) == high]
        for high in (True, False)
    )
    assert sum(raised) / len(raised) > sum(low) / len(low) + 20
    assert all(
        float(row["t0_s"]) <= float(row["t2_s"]) <= float(row["t3_s"]) <= float(row["t4_s"])
        for row in table
    )
