from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.spatial.distance import pdist

import textclust as tc
from tests.measures.naive_indices import compute_all_indices, compute_cosine_distances, compute_graph_indices
from textclust.errors import TooLargeError
from textclust.measures.indices import INDICES, rank_partitions
from textclust.measures.internal import internal_scores, sweep_scores
from textclust.memory import limit_memory

# From R's clusterCrit 1.3.0, but S is scikit-learn's, PB is a plain correlation, and G, G_p and T are from
# exact counts checked against SciPy's Mann-Whitney U. RL is empty where clusterCrit gives no value.
REFERENCE = pd.read_csv(Path(__file__).with_name("data") / "validity-indices.csv").to_dict("records")


def make_example(seed, n=None):
    """Small counts, so that distances tie; odd seeds have duplicates and unit rows."""
    rng = np.random.default_rng(seed)
    n = n or rng.integers(20, 90)
    points = rng.poisson(0.5, (n, 12)).astype(float)
    points[np.arange(n), rng.integers(0, 12, n)] += 1
    if seed % 2:
        points[:3] = points[-3:]
        points /= np.linalg.norm(points, axis=1, keepdims=True)
    labels = rng.permutation(np.arange(n) % rng.integers(2, 7))
    if seed % 3 == 0:
        labels[5] = 99
    return points, labels


def approx_scores(expected):
    return pytest.approx(expected, rel=1e-7, abs=1e-9, nan_ok=True)


@pytest.mark.filterwarnings("ignore:divide by zero")
@pytest.mark.parametrize("seed", range(24))
def test_indices_match_their_definitions(seed):
    points, labels = make_example(seed)
    assert internal_scores(sparse.csr_array(points), labels) == approx_scores(
        compute_all_indices(points, labels)
    )
    by_cosine = compute_graph_indices(compute_cosine_distances(points), labels)
    assert internal_scores(points, labels, metric="cosine") == approx_scores(
        by_cosine | {"BMS": by_cosine["D"]}
    )


@pytest.mark.parametrize("row", REFERENCE, ids=lambda row: "-".join(list(row.values())[:3]))
def test_indices_match_the_reference(real_corpus, row):
    corpus = real_corpus(row["corpus"])
    X = corpus.counts if row["vectors"] == "counts" else tc.weight(corpus.counts, "tf-idf")
    n = len(corpus.labels)
    labels = corpus.labels if row["partition"] == "classes" else 4 * np.arange(n) // n
    expected = {name: row[name] for name in INDICES if not np.isnan(row.get(name, np.nan))}
    assert len(expected) >= 14
    assert internal_scores(X, labels, list(expected)) == pytest.approx(expected, rel=1e-6)


@pytest.mark.parametrize("seed", range(6))
def test_scores_are_invariant_to_relabelling_and_row_order(seed):
    points, labels = make_example(seed)
    scores, order = internal_scores(points, labels), np.random.default_rng(seed).permutation(len(labels))
    assert internal_scores(points, [f"c{100 - label}" for label in labels]) == scores
    reordered = internal_scores(points[order], labels[order])
    assert reordered == pytest.approx(scores, rel=1e-11, abs=1e-14)
    assert all(reordered[name] == scores[name] for name in ("D", "G", "G_p", "T", "BMS"))


def test_sweep_matches_single_partitions_and_single_indices():
    points, _ = make_example(1, n=100)
    by_k = {k: np.arange(100) * 7 % 101 % k for k in range(2, 13)}
    by_k[5][:4] = -1
    table = sweep_scores(points, by_k)
    for k, labels in by_k.items():
        assert table.loc[k].to_dict() == internal_scores(points, labels)
    for name in INDICES:
        assert sweep_scores(points, by_k, name.lower())[name].equals(table[name])


def test_bms_is_dunn_squared_on_unit_rows():
    points, labels = make_example(2)
    scores = internal_scores(tc.weight(points, "tf"), labels)
    assert scores["BMS"] > 0
    assert scores["BMS"] == pytest.approx(scores["D"] ** 2) == internal_scores(points, labels)["BMS"]


def test_documents_that_share_no_term_tie_exactly():
    X = tc.weight(sparse.block_diag(np.random.default_rng(0).random((40, 1, 300))), "tf")
    scores = internal_scores(X, np.arange(40) % 3)
    assert (scores["G_p"], scores["T"], scores["D"], scores["BMS"]) == (0, 0, 1, 1)
    assert np.isnan([scores["C"], scores["G"], scores["PB"]]).all()


def test_singleton_has_silhouette_zero():
    assert internal_scores([[0], [0.1], [1]], [0, 0, 1])["S"] == pytest.approx((0.9 + 8 / 9 + 0) / 3)


def test_constant_columns_and_offsets_change_nothing():
    points = np.random.default_rng(0).normal(size=(50, 3))
    labels, names = np.arange(50) % 3, list(INDICES)[:-1]
    shifted = np.column_stack([points + 1e6, np.full(50, 0.1), np.zeros(50)])
    assert internal_scores(shifted, labels, names) == approx_scores(internal_scores(points, labels, names))


def test_comparison_counts_do_not_overflow():
    points, labels = np.repeat([0.0, 1.0], 600)[:, None], np.repeat([0, 1], 600)
    within, between = 600 * 599, 600 * 600
    n_comparisons = (within + between) * (within + between - 1) / 2
    assert internal_scores(points, labels, "T")["T"] == pytest.approx(
        np.sqrt(within * between / n_comparisons)
    )


def test_unlabelled_rows_are_excluded_and_input_is_unchanged():
    points, labels = make_example(4)
    X = sparse.csr_array(np.vstack([np.zeros(12), points]))
    before, scores = X.copy(), internal_scores(X, [-1, *labels])
    assert (scores, scores.left_out) == (internal_scores(points, labels), 1)
    assert (before != X).nnz == 0


def test_a_wide_matrix_is_never_made_dense():
    points, labels = make_example(2, n=2000)
    X = sparse.csr_array(points)
    wide = sparse.csr_array((X.data, X.indices * 400_000, X.indptr), shape=(2000, 5_000_000))
    assert internal_scores(wide, labels) == internal_scores(X, labels)


def test_undefined_values_rank_last():
    points = [[1, 0], [1, 0], [0, 1], [0, 1], [3, 3], [3, 3]]
    by_k = {1: [0] * 6, 2: [0, 0, 0, 0, 1, 1], 3: [0, 0, 1, 1, 2, 2], 6: range(6)}
    table = sweep_scores(points, by_k)
    assert table.loc[[1, 6]].isna().all(axis=None)
    assert table.loc[3, ["D", "CH", "PBM", "BMS"]].isna().all()
    assert rank_partitions(table)["D"].tolist() == [4, 1, 4, 4]


@pytest.mark.parametrize("value", [0, 2])
def test_identical_documents_give_no_perfect_score(value):
    scores = internal_scores(np.full((6, 2), value), [0, 0, 0, 1, 1, 1])
    assert np.isnan([scores[name] for name in ("C", "D", "G", "MCR", "PB", "CH", "DB", "RL", "XB")]).all()
    assert scores["S"] == 0


def test_ties_share_their_rank():
    table = pd.DataFrame({"D": [0.5, 0.5, 0.1], "XB": [np.inf, 2, 1]})
    assert rank_partitions(table).to_dict("list") == {"D": [1.5, 1.5, 3], "XB": [3, 2, 1]}
    assert rank_partitions(table, "min")["D"].tolist() == [1, 1, 3]


def test_memory_limit_error_suggests_sampling():
    points, labels = make_example(2, n=1000)
    with limit_memory(2_000_000):
        with pytest.raises(TooLargeError, match=r"sample=.*C, G, G_p, T"):
            internal_scores(points, labels)
        in_blocks = internal_scores(
            points, labels, [name for name in INDICES if name not in ["C", "G", "G_p", "T"]]
        )
        first, repeated, other = (
            internal_scores(points, labels, sample=200, seed=seed) for seed in (0, 0, 1)
        )
    assert in_blocks["MCR"] == pytest.approx(compute_mcclain_rao(points, labels))
    assert first == repeated != other
    assert internal_scores(points, labels, sample=5000) == internal_scores(points, labels)


def compute_mcclain_rao(points, labels):
    distances, is_between = pdist(points), pdist(labels[:, None]) > 0
    return distances[~is_between].mean() / distances[is_between].mean()


@pytest.mark.parametrize(
    ("overrides", "message"),
    [
        ({"labels": [0, 0, 0]}, "at least 2"),
        ({"labels": [0, 1, 2]}, "fewer clusters than documents"),
        ({"labels": [-1, -1, -1]}, "0 scored documents"),
        ({"labels": [0, 1]}, "3 rows but there are 2 labels"),
        ({"labels": [0, None, 1]}, "none missing"),
        ({"X": [[1], [np.nan], [2]]}, "row 1, column 0"),
        ({"X": [[1], [1e200], [2]]}, "above 1e100"),
        ({"X": [[1e-200], [0], [0]]}, "too small"),
        ({"indices": "Dun"}, "choose from C, D"),
        ({"indices": []}, "at least one"),
        ({"indices": "CH", "metric": "cosine"}, "Euclidean only"),
        ({"metric": "manhattan"}, "euclidean, cosine"),
        ({"sample": 0.5}, "integer"),
    ],
)
def test_invalid_input_raises(overrides, message):
    with pytest.raises(tc.InputError, match=message):
        internal_scores(**{"X": [[1], [2], [5]], "labels": [0, 0, 1]} | overrides)
