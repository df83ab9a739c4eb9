"""Boosted trees as plain arrays, which run without scikit-learn."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray


def tree_arrays(boosted: Any) -> dict[str, NDArray]:
    """Return a `GradientBoostingClassifier` as (trees, nodes) arrays. A leaf leads to itself."""
    trees = [own.tree_ for own in boosted.estimators_.ravel()]
    nodes = max(tree.node_count for tree in trees)

    def table(name: str) -> NDArray:
        return np.array(
            [np.pad(getattr(t, name).ravel(), (0, nodes - t.node_count)) for t in trees]
        )

    children = np.stack([table("children_left"), table("children_right")], axis=-1)
    return {
        "children": np.where(children > 0, children, np.arange(nodes)[:, None]).astype(np.int16),
        "feature": table("feature").clip(0).astype(np.int16),
        "threshold": table("threshold").astype(np.float32),
        "value": (table("value") * boosted.learning_rate).astype(np.float32),
        "offsets": np.log(boosted.init_.class_prior_),
    }


def tree_logits(arrays: Mapping[str, NDArray], row: NDArray) -> NDArray[np.float64]:
    trees = np.arange(len(arrays["value"]))
    node, last = np.zeros_like(trees), None
    while last is None or (node != last).any():
        right = row[arrays["feature"][trees, node]] > arrays["threshold"][trees, node]
        node, last = arrays["children"][trees, node, right.astype(int)], node
    return arrays["offsets"] + arrays["value"][trees, node].reshape(-1, len(arrays["offsets"])).sum(
        axis=0
    )
