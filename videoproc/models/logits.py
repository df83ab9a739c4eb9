"""From logits to beliefs. SciPy has both, but takes a tenth of a second to import."""

import numpy as np
from numpy.typing import NDArray


def softmax(logits: NDArray) -> NDArray:
    """Return beliefs along the last axis."""
    return np.exp(logits - np.logaddexp.reduce(logits, axis=-1, keepdims=True))


def sigmoid(logits: NDArray) -> NDArray:
    return np.exp(-np.logaddexp(0, -logits))
