"""Brute-force reference implementations of the criteria and algorithms, written from their definitions."""

from itertools import combinations

import numpy as np
from scipy import sparse


def make_topic_rows(seed, n=40, terms=30, groups=4):
    """Unit rows with some structure and no ties."""
    rng = np.random.default_rng(seed)
    topic_weights = rng.gamma(0.3, size=(groups, terms))
    X = (
        (topic_weights[rng.integers(groups, size=n)] + 0.3)
        * rng.random((n, terms))
        * (rng.random((n, terms)) < 0.5)
    )
    X[np.arange(n), rng.integers(terms, size=n)] += 0.1
    return X / np.linalg.norm(X, axis=1, keepdims=True)


def to_csr(X):
    return sparse.csr_array(X)


def get_groups(labels):
    return {frozenset(np.flatnonzero(labels == label).tolist()) for label in set(labels) - {-1}}


def compute_criterion(name, X, groups):
    """The criterion as Zhao and Karypis define it."""
    sums = np.array([X[list(group)].sum(axis=0) for group in groups])
    sizes, lengths = np.array([len(group) for group in groups]), np.linalg.norm(sums, axis=1)
    i1, i2 = (lengths**2 / sizes).sum(), lengths.sum()
    e1 = (sizes * (sums @ X.sum(axis=0)) / lengths).sum()
    return {"I1": i1, "I2": i2, "E1": e1, "H1": i1 / e1, "H2": i2 / e1}[name]


def compute_score(name, X, groups):
    """Return the criterion, inverted for E1 so that higher is better."""
    return 1 / compute_criterion(name, X, groups) if name == "E1" else compute_criterion(name, X, groups)


def agglomerate(X, score_merge):
    """The partition at each k, trying every pair at every step."""
    groups = {frozenset([i]) for i in range(len(X))}
    by_k = {len(groups): groups}
    while len(groups) > 1:
        a, b = max(combinations(groups, 2), key=lambda pair: score_merge(groups, *pair))
        groups = groups - {a, b} | {a | b}
        by_k[len(groups)] = groups
    return by_k


def compute_inertia(X, labels):
    return sum(((X[labels == c] - X[labels == c].mean(axis=0)) ** 2).sum() for c in set(labels))
