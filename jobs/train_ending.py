"""Train the network that reads how a rally ends, and the trees that give a second opinion."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated

import numpy as np
import torch
import typer
from sklearn.ensemble import GradientBoostingClassifier

from videoproc.models.store import SHIPPED, describe
from videoproc.models.trees import tree_arrays
from videoproc.play.endings import flight_features
from videoproc.play.last_stroke import last_stroke_features
from videoproc.records.results import END_REASONS
from videoproc.training.ending_data import jittered, real_endings
from videoproc.training.ending_net import EndingNet, ending_loss
from videoproc.training.exporting import export
from videoproc.training.fitting import fit
from videoproc.training.flight_simulator import FlightSimulator
from videoproc.training.track_data import given_hits, load_rallies

_SIMULATED, _REAL = 160, 12
_BOOSTING = {
    "n_estimators": 200,
    "learning_rate": 0.04,
    "max_depth": 5,
    "min_samples_leaf": 10,
    "subsample": 0.7,
    "max_features": 0.2,
    "random_state": 0,
}


def main(
    data: Path,
    out: Path = SHIPPED,
    work: Path = Path("work"),
    steps: int = 4000,
    hold_out: Annotated[str, typer.Option(help="Matches to leave out.")] = "",
) -> None:
    rallies = [r for r in load_rallies(data, "train") if r.group not in hold_out.split(",")]
    real, ended = real_endings(data, rallies)
    rows = [last_stroke_features(rally.tracks, given_hits(rally)) for rally in ended]
    trees = GradientBoostingClassifier(**_BOOSTING).fit(rows, real.end % len(END_REASONS))
    describe(out, "last_stroke", "npz", reasons=END_REASONS, rallies=len(ended))
    np.savez_compressed(out / "last_stroke.npz", allow_pickle=False, **tree_arrays(trees))

    types = np.array([rally.labels["types"][-1].argmax() for rally in ended])
    simulator = FlightSimulator(rallies, real.end, types)
    example = torch.from_numpy(flight_features(real.flights)[:2])
    torch.manual_seed(0)
    net = EndingNet(example.shape[2])

    def loss(rng: np.random.Generator) -> torch.Tensor:
        drawn = real[rng.integers(len(types), size=_REAL)]
        batches = [simulator.draw(_SIMULATED, rng), jittered(drawn, rng)]
        if rng.random() < 0.5:
            batches = [
                replace(b, flights=b.flights.mirrored(), landing_m=b.landing_m * (-1, 1))
                for b in batches
            ]
        return ending_loss(net, batches)

    fit(net, loss, steps, work / "ending.pt", rate=3e-3, decay=0.1)
    export(net, [example], (0,), out, "ending", reasons=END_REASONS, steps=steps)


if __name__ == "__main__":
    typer.run(main)
