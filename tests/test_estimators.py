"""Our classifiers and tuners, against other implementations and on problems with known answers."""

import numpy as np
import pytest
from hmmlearn.hmm import CategoricalHMM
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.multiclass import OneVsRestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.svm import SVC

from videoproc import UsageError
from videoproc.models.classifiers import Svm
from videoproc.models.features import (
    MEASURES,
    as_series,
    corners,
    joint_angles_deg,
    measures,
    phase_marks,
)
from videoproc.models.hmm import baum_welch
from videoproc.models.logits import softmax
from videoproc.models.search import SEARCHES
from videoproc.models.transformers import Products, Standardise
from videoproc.models.trees import tree_arrays, tree_logits
from videoproc.models.tuning import Tuned
from videoproc.records.examples import Examples, as_rows
from videoproc.training.recipes import Recipe
from videoproc.training.trials import split_of, trial


def blobs(classes, rng, count=120):
    y = np.arange(count) % classes
    return rng.normal(size=(count, 5)) + 1.5 * np.eye(5)[y], y


@pytest.mark.parametrize("classes", [2, 4])
@pytest.mark.parametrize("kernel", ["rbf", "linear", "poly", "sigmoid"])
def test_the_svm_has_scikit_learns_margins(kernel, classes):
    (x, y), (new, _) = (blobs(classes, np.random.default_rng(seed)) for seed in (0, 1))
    scale = np.sqrt(np.square(x).sum(axis=1).mean())
    settings = {"poly": {"coef0": 1}, "sigmoid": {"gamma": 0.35, "coef0": -0.5}}.get(kernel, {})
    theirs = SVC(C=4, kernel=kernel, **{"gamma": 0.7} | settings)
    ours = make_pipeline(Products(), Svm(kernel, against_all=True)).fit(x, y).decision_function(new)
    margins = OneVsRestClassifier(theirs).fit(x / scale, y).decision_function(new / scale)
    assert (ours[:, 1] if classes == 2 else ours / 2) == pytest.approx(margins, abs=0.02)
    duels = make_pipeline(Products(), Svm(kernel)).fit(x, y).predict(new)
    assert np.mean(duels == theirs.fit(x / scale, y).predict(new / scale)) > 0.94


@pytest.mark.parametrize("copies", [[1], [3, 1, 2]])
def test_single_and_weighted_hmm_training_agree_with_hmmlearn(copies):
    rng = np.random.default_rng(0)
    chain = rng.dirichlet(np.ones(4)), rng.dirichlet(np.ones(4), 4), rng.dirichlet(np.ones(6), 4)
    sequences = rng.integers(6, size=(len(copies), 40))
    theirs = CategoricalHMM(4, n_features=6, n_iter=5, tol=-np.inf, init_params="")
    theirs.startprob_, theirs.transmat_, theirs.emissionprob_ = (own.copy() for own in chain)
    theirs.fit(np.repeat(sequences, copies, axis=0).reshape(-1, 1), [40] * sum(copies))
    for _ in range(5):
        chain = baum_welch(chain, sequences, np.array(copies))
    for ours, expected in zip(
        chain, (theirs.startprob_, theirs.transmat_, theirs.emissionprob_), strict=True
    ):
        assert ours == pytest.approx(expected, abs=1e-9)


def test_the_quantum_kernel_and_pooling_agree_with_qiskit():
    torch = pytest.importorskip("torch", reason="networks need the train extra")
    from qiskit import QuantumCircuit
    from qiskit.quantum_info import Pauli, Statevector

    from videoproc.training.quantum import expectation, kernel_circuit, observables, pooling_circuit

    rng = np.random.default_rng(0)
    inputs, angles, pool = rng.uniform(0, np.pi, 2), rng.normal(size=(3, 2, 2)), rng.normal(size=2)
    kernel, pooling = QuantumCircuit(2), QuantumCircuit(2)
    for circuit in (kernel, pooling):
        circuit.ry(inputs[0], 0)
        circuit.ry(inputs[1], 1)
    for number, block in enumerate(angles):
        for qubit, (y, z) in enumerate(block):
            kernel.ry(y, qubit)
            kernel.rz(z, qubit)
        kernel.cx(number % 2, 1 - number % 2)
    pooling.cry(pool[0], 0, 1)
    pooling.crx(pool[1], 0, 1, ctrl_state=0)
    for theirs, build, given in (
        (kernel, kernel_circuit, angles),
        (pooling, pooling_circuit, pool),
    ):
        forms = observables(build(torch.tensor(given).float()))
        ours = expectation(forms, *torch.tensor(inputs).float().view(2, 1, 1, 1)).flatten().tolist()
        expected = [
            Statevector(theirs).expectation_value(Pauli("Z"), [qubit]).real for qubit in (0, 1)
        ]
        assert ours == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", SEARCHES)
def test_each_search_spends_its_tries_and_finds_a_peak(name):
    tried = []

    def fitness(points):
        tried.extend(points)
        return -np.linalg.norm(points - (0.8, 0.3), axis=1)

    SEARCHES[name](fitness, 2, 400, np.random.default_rng(0))
    assert len(tried) == 400
    assert fitness(np.array(tried)).max() > -0.05


def test_tuning_finds_a_narrow_kernel_where_one_is_needed():
    x = np.random.default_rng(0).uniform(-1, 1, (300, 2))
    y = np.sin(6 * x[:, 0]) > 0
    tuned = Tuned(make_pipeline(Products(), Svm(gamma=0.01)), {"gamma": (0.01, 30)}, "pso", 20)
    assert tuned.fit(x[:200], y[:200], np.arange(200) % 4).score(x[200:], y[200:]) > 0.85
    assert tuned.settings_["gamma"] > 1


def test_gaps_and_outliers_are_cleaned():
    x, y = blobs(2, np.random.default_rng(0))
    cleaned = Standardise().fit(x, y).transform(np.array([[np.nan, 1e9, -np.inf, 0, 0]]))
    assert np.abs(cleaned).max() < 10


def test_features_of_known_signals():
    bent = np.array([[0, 0], [1, 0], [1, 1], [2, 2.0]])
    assert joint_angles_deg(bent, corners(np.array([[0, 1], [1, 2], [2, 3]]))) == pytest.approx(
        [90, 135]
    )
    wave = dict(
        zip(
            MEASURES,
            measures(3 * np.sin(np.arange(200)[:, None] * np.pi / 10), 100)[0],
            strict=True,
        )
    )
    assert [wave[name] for name in ("variance", "peak_hz", "peak_amplitude")] == pytest.approx(
        [4.5, 5, 3]
    )
    assert wave["peak_velocity"] == pytest.approx(3 * 2 * np.pi * 5, rel=0.02)
    height = np.interp(np.arange(40), [0, 8, 18, 24, 33, 39], [0, 1, -1, 2, -2, -1])
    assert (marks := phase_marks(height, 24)).tolist() == [0, 8, 18, 24, 33]
    assert as_series(height[:, None], marks)[::30, 0] == pytest.approx([0, 1, -1, 2])


def test_a_label_that_only_tells_the_group_cannot_be_learned():
    rng, groups = np.random.default_rng(0), np.arange(400) % 20
    facts = np.eye(20)[groups] + rng.normal(0, 0.01, (400, 20))
    rows = as_rows(series=np.zeros((400, 120, 1)), measures=np.zeros((400, 1, 14)), facts=facts)
    examples = Examples(
        rows, (groups % 2).astype(str), groups.astype(str), groups < 0, ["x"], ["f"] * 20
    )
    assert (
        trial(Recipe.of("svm", False, "grid", 4), examples, split_of(examples, "match")).accuracy
        < 0.7
    )


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("svn", "did you mean svm"),
        ("svm-poli", "did you mean poly"),
        ("svm-rbf-poly", "only one of"),
        ("cnn3d", "from video"),
    ],
)
def test_a_wrong_model_name_is_explained(name, cause):
    with pytest.raises(UsageError, match=cause):
        Recipe.of(name, video=False)


def test_boosted_trees_run_as_scikit_learn_runs_them():
    x, y = blobs(3, np.random.default_rng(0))
    boosted = GradientBoostingClassifier(n_estimators=8, random_state=0).fit(x, y)
    ours = [softmax(tree_logits(tree_arrays(boosted), row)) for row in x[:10]]
    assert ours == pytest.approx(boosted.predict_proba(x[:10]), abs=1e-5)
