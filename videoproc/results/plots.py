"""Pictures of a model's mistakes, of what it relies on, and of a walk, as PNG."""

import io
import warnings

import numpy as np
from matplotlib.figure import Figure

from videoproc.records.examples import Trial, Walk

_FEATURES_SHOWN = 15
_BLUE = "#1d62c4"


def _plain(name: str) -> str:
    return name.replace("_", " ").replace("$", r"\$")  # a dollar would begin a formula


def _png(figure: Figure) -> bytes:
    with warnings.catch_warnings(action="ignore"):  # the font lacks some scripts
        figure.savefig(content := io.BytesIO(), format="png", dpi=110)
    return content.getvalue()


def confusion_plot(trial: Trial) -> bytes:
    counts, names, side = (
        np.array(trial.confusion),
        [*map(_plain, trial.classes)],
        3 + 0.4 * len(trial.classes),
    )
    axes = (figure := Figure((side + 0.5, side), layout="constrained")).subplots()
    axes.imshow(
        shares := counts / np.maximum(counts.sum(axis=1, keepdims=True), 1),
        cmap="Blues",
        vmin=0,
        vmax=1,
    )
    for row, column in zip(*np.nonzero(counts), strict=True):
        colour = "white" if shares[row, column] > 0.55 else "black"
        axes.text(column, row, counts[row, column], ha="center", va="center", color=colour, size=9)
    axes.set_xticks(range(len(names)), names, rotation=45, ha="right")
    axes.set_yticks(range(len(names)), names)
    axes.set(
        xlabel="Predicted",
        ylabel="Labelled",
        title=f"{trial.model}: {trial.accuracy:.1%} of {trial.examples}",
    )
    return _png(figure)


def importance_plot(trial: Trial) -> bytes:
    best = sorted(trial.importance.items(), key=lambda own: own[1])[-_FEATURES_SHOWN:]
    axes = (figure := Figure((6.5, 1.5 + 0.25 * len(best)), layout="constrained")).subplots()
    axes.barh([_plain(name) for name, _ in best], [100 * loss for _, loss in best], color=_BLUE)
    axes.set(xlabel="Points of accuracy lost when it is shuffled", title=trial.model)
    return _png(figure)


def walk_plot(walk: Walk) -> bytes:
    axes = (figure := Figure((6.5, 5.5), layout="constrained")).subplots()
    axes.plot(*walk.place_m[:, :2].T, color=_BLUE)
    axes.plot(
        *walk.place_m[walk.footfalls, :2].T, "o", color=_BLUE, markersize=4, label="foot down"
    )
    axes.plot(0, 0, "s", color="#b8480a", label="start")
    axes.set(
        xlabel="x (m)", ylabel="y (m)", title=f"{walk.strides} strides, {walk.distance_m:.1f} m"
    )
    axes.axis("equal")
    axes.legend()
    return _png(figure)
