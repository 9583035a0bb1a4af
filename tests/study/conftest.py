import numpy as np
import pytest
from scipy import sparse

from textclust.algorithms import dispatch
from textclust.corpora.corpus import Corpus, make_row_names


@pytest.fixture
def corpus():
    rng = np.random.default_rng(0)
    classes = np.arange(60) % 3
    counts = rng.poisson(rng.gamma(2, 0.3, (3, 40))[classes])
    return Corpus(
        sparse.csr_array(counts.astype(float)), classes.astype(str), None, make_row_names(60), "toy"
    )


@pytest.fixture
def sweeps(monkeypatch):
    """The sweeps computed in this process, as (algorithm, ks, seed)."""
    calls, fit_sweep = [], dispatch.fit_sweep

    def record_call(documents, algorithm, ks, seed, **settings):
        calls.append((algorithm, list(ks), seed))
        return fit_sweep(documents, algorithm, ks, seed, **settings)

    monkeypatch.setattr(dispatch, "fit_sweep", record_call)
    return calls
