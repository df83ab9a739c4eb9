"""Learning from recordings, naming their actions, and tracing walks."""

import numpy as np
import pytest

import motion_sets
import videoproc
from media import command, rows
from videoproc import Layout, Source, UsageError
from videoproc.results.recordings import read_recording
from videoproc.training.recipes import Recipe
from videoproc.training.trials import split_of, trial

HEADER = "time_s,acc_x (g),acc_y (g),acc_z (g),gx (deg/s),gy (deg/s),gyro_z (deg/s),pressure heel"
KINDS = ("kick", "pass", "turn")


def performed(kinds, rng):
    """Return 50 Hz samples of one-second actions, each about its own axis, with rests between."""
    samples = rng.normal(0, (0.01,) * 3 + (0.5,) * 3 + (0.002,), (125 * len(kinds) + 50, 7))
    samples += np.array([0, 0, 1, 0, 0, 0, 1])
    for place, kind in enumerate(kinds):
        swing = np.sin(np.linspace(0, 4 * np.pi, 50)) * np.hanning(50) * rng.uniform(0.7, 1.3)
        axis = KINDS.index(kind)
        samples[50 + 125 * place :][:50, [axis, 3 + axis, 6]] += swing[:, None] * (2, 300, 0.5)
    return np.c_[np.arange(len(samples)) / 50, samples]


def save(path, samples, header=HEADER):
    path.parent.mkdir(parents=True, exist_ok=True)
    np.savetxt(path, samples, "%.4f", ",", header=header, comments="")
    return path


@pytest.fixture(scope="module")
def drills(tmp_path_factory):
    """A folder of classes, and a continuous recording of each in turn, backwards."""
    folder, rng = tmp_path_factory.mktemp("drills"), np.random.default_rng(0)
    for kind in KINDS:
        for person in ("ann", "bo", "cy"):
            save(folder / "classes" / kind / f"{person}_1.csv", performed([kind] * 4, rng))
    return folder / "classes", save(folder / "mixed.csv", performed(KINDS[::-1], rng))


@pytest.mark.parametrize(
    ("model", "window"),
    [
        ("svm-poly-ova-pca", "event"),
        ("fisher-augment", "hit"),
        ("bayes-variance", "maxima"),
        ("hmm", "phases"),
        ("hmm-mean", "event"),
        ("hmm-single", "event"),
        ("qcnn-quantum", "event"),
        ("cnn2d", "event"),
    ],
)
def test_a_saved_model_finds_and_names_actions(drills, tmp_path, model, window):
    if "cnn" in model:
        pytest.importorskip("torch", reason="networks need the train extra")
    made = videoproc.train(drills[0], tmp_path, model, source=Source(window=window))
    assert made.classes == dict.fromkeys(KINDS, 12)
    assert made.trial.accuracy > 0.9
    actions = videoproc.classify_motion(drills[1], tmp_path)
    assert [own.action for own in actions] == [*KINDS[::-1]]
    assert [(own.start_s + own.end_s) / 2 for own in actions] == pytest.approx(
        [1.5, 4, 6.5], abs=0.35
    )


def test_the_commands(drills, tmp_path):
    done = command("train", drills[0], "--tune", "qga", "--fits", 8, "-o", "model", cwd=tmp_path)
    assert "Chose penalty" in done.stdout, done.stderr
    assert "3 folds by the first word" in done.stdout
    command("motion", "classify", drills[1], "--models", "model", "-o", "actions.csv", cwd=tmp_path)
    assert [row["action"] for row in rows(tmp_path / "actions.csv")] == [*KINDS[::-1]]
    with pytest.raises(UsageError, match="trained on video"):
        videoproc.analyze(tmp_path, tmp_path / "out", models=tmp_path / "model")

    command("compare", drills[0], "--models", "svm,hmm", "-o", "table.csv", cwd=tmp_path)
    table = rows(tmp_path / "table.csv")
    assert list(table[0])[:5] == ["model", "accuracy", "macro_f1", "train_s", "predict_ms"]
    assert [(row["model"], row["examples"]) for row in table] == [("svm", "36"), ("hmm", "36")]
    assert len(list(tmp_path.glob("table.*.png"))) == 4


def test_too_few_examples_are_refused(tmp_path):
    for kind in KINDS:
        save(tmp_path / kind / "a.csv", performed([kind] * 2, np.random.default_rng(0)))
    with pytest.raises(UsageError, match=r"too few examples: .* 2 of kick"):
        videoproc.train(tmp_path, tmp_path / ".model")


def test_skeletons_are_learned_too(tmp_path):
    rng = np.random.default_rng(0)
    body, header = (
        rng.normal(size=(20, 3)),
        ",".join(f"j{n}_{axis}" for n in range(20) for axis in "xyz"),
    )
    for kind, joint in (("left", 6), ("right", 10)):
        for person in range(8):
            joints = body + rng.normal(0, 0.01, (60, 20, 3))
            joints[:, joint, 1] += np.hanning(60)
            joints[5] = 0
            save(tmp_path / kind / f"p{person}" / "a.csv", joints.reshape(60, -1), header)
    source = Source(window="whole", layout=Layout(rate=30))
    (found,) = videoproc.compare(tmp_path, tmp_path / "t.csv", "svm-variance", source=source)
    assert (found.accuracy, found.split) == (1, "5 folds by person")
    assert found.importance["left_knee angle"] == 0


@pytest.mark.parametrize(
    ("text", "layout"),
    [
        (
            "Time (ms);Accel X [m/s^2];Accel Y [m/s^2];Accel Z [m/s^2];"
            "Gyro X [rad/s];Gyro Y [rad/s];Gyro Z [rad/s]\n{ms};0;0;9,80665;0;0;3,1416\n",
            Layout(),
        ),
        ("Trial 1\n\nax,ay,az,gx,gy,gz\n0,0,1,0,0,180\n", Layout(10, "g", "deg/s")),
        (
            "clock,A,B,C,wx_dps,wy_dps,wz_dps\n12:00:00.{ms:03},0,0,1,0,0,180\n",
            Layout(acc_unit="g", columns="acc_x=A,acc_y=B,acc_z=C,time=clock"),
        ),
    ],
)
def test_recordings_read_the_same_however_they_were_saved(tmp_path, text, layout):
    *header, line = text.splitlines()
    (tmp_path / "a.csv").write_text(
        "\n".join([*header, *(line.format(ms=100 * n) for n in range(5))])
    )
    recording = read_recording(tmp_path / "a.csv", layout)
    assert recording.rate_hz == pytest.approx(10)
    assert recording.sensors[""][-1, :, 2] == pytest.approx([9.80665, np.pi], abs=1e-4)


@pytest.mark.parametrize(
    ("header", "layout", "cause"),
    [
        ("t,ax,ay,az,gx,gy,gz,x", Layout(), "unit of t is not known; give --time-unit"),
        ("n,ax,ay,az,gx,gy,gz,x", Layout(), "give --rate"),
        ("time_s,ax,ay,az,gx,gy,gz,x", Layout(acc_unit="g"), "give --gyro-unit"),
        (HEADER, Layout(acc_unit="m/s2"), "is in g, but --acc-unit says m/s2"),
        (HEADER.replace("gyro_z", "other"), Layout(), "no column for gyro_z"),
        ("a,b,c,d,e,f,g,h", Layout(), "no header"),
    ],
)
def test_an_ambiguous_recording_is_refused(tmp_path, header, layout, cause):
    path = save(tmp_path / "a.csv", performed(["kick"], np.random.default_rng(0)), header)
    with pytest.raises(UsageError, match=f"a.csv.*{cause}"):
        read_recording(path, layout)


def test_two_clocks_that_disagree_are_refused(data):
    path = data / "motion/racket/four_strokes/clear_x30.csv"
    with pytest.raises(UsageError, match="disagree"):
        read_recording(path, Layout())
    assert read_recording(path, Layout(columns="time=Time")).rate_hz == pytest.approx(10, abs=0.3)


@pytest.mark.parametrize(("name", "within_m"), [("short", 0.082), ("long", 0.421)])
def test_a_walked_loop_closes(data, tmp_path, name, within_m):
    done = command(
        "motion", "pace", data / f"motion/walking/xio_{name}_walk.csv.gz", "-o", tmp_path / "a.csv"
    )
    path = rows(tmp_path / "a.csv")
    assert f"Steps of this foot: {path[-1]['steps']}." in done.stdout
    assert np.hypot(float(path[-1]["x_m"]), float(path[-1]["y_m"])) < within_m
    assert max(abs(float(row["x_m"])) for row in path) > 4
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")


def test_a_walk_has_the_length_that_motion_capture_gives(data):
    file, layout = data / "motion/walking/gaitmap_imu_sample.csv.gz", Layout(204.8, "m/s2", "deg/s")
    assert videoproc.pace(file, layout=layout, sensor="left").distance_m == pytest.approx(
        41.3, rel=0.02
    )
    with pytest.raises(UsageError, match="left_sensor, right_sensor; choose with --sensor"):
        videoproc.pace(file, layout=layout)


@pytest.mark.parametrize(
    ("name", "model", "least"), [("shin", "svm-pca", 0.95), ("msrc12", "svm-variance", 0.93)]
)
def test_public_sets(data, name, model, least):
    examples = getattr(motion_sets, name)(data / "motion")
    assert trial(Recipe.of(model, False), examples, split_of(examples, "person")).accuracy >= least
