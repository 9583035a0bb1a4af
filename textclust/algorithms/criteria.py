"""The criterion functions of Zhao and Karypis (2004), each as a ratio to maximise.

With D_r the sum of cluster r's rows, n_r its size and D the sum of all rows:

    I1 = sum |D_r|^2 / n_r      I2 = sum |D_r|      E1 = sum n_r (D_r . D) / |D_r|
    H1 = I1 / E1                H2 = I2 / E1

A cluster contributes through three `statistics`: `size` n_r, `squared_norm` |D_r|^2 and `total_dot` D_r . D.
"""

from typing import Any, NamedTuple

import numpy as np

from textclust.algorithms.jit import inner_kernel


class Criterion(NamedTuple):
    """(numerator + sum of the clusters' internal terms) / (denominator + sum of their external terms)."""

    internal: int  # 1 for I1's terms, 2 for I2's, 0 for none.
    external: bool  # Whether the denominator has E1's terms, which need nonnegative weights.
    # The constants: 1 where there is no sum, or the terms of clusters that are held fixed.
    numerator: float
    denominator: float


CRITERIA = {
    "I1": Criterion(1, False, 0.0, 1.0),
    "I2": Criterion(2, False, 0.0, 1.0),
    "E1": Criterion(0, True, 1.0, 0.0),
    "H1": Criterion(1, True, 0.0, 0.0),
    "H2": Criterion(2, True, 0.0, 0.0),
}


@inner_kernel
def compute_terms(criterion: Criterion, size: Any, squared_norm: Any, total_dot: Any) -> tuple[Any, Any]:
    """Return a cluster's terms in the numerator and the denominator. Accepts scalars or arrays."""
    zero = 0.0 * size
    norm = np.sqrt(np.abs(squared_norm))
    internal = squared_norm / size if criterion.internal == 1 else norm if criterion.internal == 2 else zero
    return internal, size * total_dot / norm if criterion.external else zero


def sum_criterion_terms(criterion: Criterion, statistics: np.ndarray) -> tuple[Any, Any]:
    """Return the numerator and the denominator, from `statistics` of shape (3, ..., k)."""
    internal, external = compute_terms(criterion, *statistics)
    return criterion.numerator + internal.sum(axis=-1), criterion.denominator + external.sum(axis=-1)


def compute_objective(criterion: Criterion, numerator: float, denominator: float, unit: float = 1.0) -> float:
    """Return the criterion's value for unit rows, from sums over rows of length `unit`."""
    numerator /= (1.0, unit**2, unit)[criterion.internal]
    denominator /= unit if criterion.external else 1.0
    return float(numerator / denominator if criterion.internal else denominator)
