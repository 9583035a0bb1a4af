import numpy as np
import pytest

import textclust as tc
from tests.chapters.beyond_helpers import SINGLE_GROUP_MESSAGE, check_rerun, write_texts
from tests.chapters.harness import run_chapter, write_corpus


def compute_nmi(counts, labels, algorithm, k1, b, seed):
    X = tc.weight(counts, "bm25-tf-idf", k1=k1, b=b)
    return tc.external_scores(labels, tc.cluster(X, algorithm, 3, seed))["NMI"]


def test_a_users_corpus_equals_a_direct_computation(tmp_path):
    path = write_texts(tmp_path)
    run = run_chapter(
        "beyond/saturation", corpora=path, short_texts=path, algorithms="UPGMA", k1=5, b=0, seeds=1
    )
    corpus = tc.read_corpus(path)
    expected = compute_nmi(corpus.counts, corpus.labels, "UPGMA", 5, 0, 1)
    assert run.variables["mean_map"].loc[0, 5] == pytest.approx(expected, abs=1e-6)
    expected = compute_nmi(corpus.counts, corpus.labels, "UPGMA", 20, 1, 1)
    assert run.variables["tuning"].loc["k1 = 20, b = 1", "mean"] == pytest.approx(expected, abs=1e-6)

    short_table = run.variables["short_table"]
    assert short_table["words"].tolist() == [3, 50, 63]
    for name, word_count in {"first lines": 3, "first 50 words": 50, "whole texts": 63}.items():
        counts = tc.TextVectorizer().fit_transform([" ".join(t.split()[:word_count]) for t in corpus.texts])
        expected = compute_nmi(counts, corpus.labels, "Direct-I2", 5, 0, 1)
        assert short_table.loc[name, "5"] == pytest.approx(expected, abs=1e-6)
    assert "<caption>&lt;b&gt;" in run.text
    for message in (SINGLE_GROUP_MESSAGE, "needs two seeds", "needs four corpora"):
        assert message in run.text
    check_rerun(run, "short_texts")


def test_tuning_never_uses_the_scored_group_or_seed(tmp_path):
    corpora, k1_values = ["k1b", "re0", "tr11", "wap"], [2, 20]
    parameters = {"corpora": corpora, "algorithms": "Direct-I2", "k1": k1_values, "b": 1, "seeds": "0,1"}
    run = run_chapter("beyond/saturation", short_texts=write_texts(tmp_path), **parameters)
    scores = run.variables["bm25_scores"].sort_values(["corpus", "seed", "k1"])
    nmi = scores["NMI"].to_numpy().reshape(4, 2, 2)
    means = nmi.mean(axis=1)

    training_rows = [[1, 2], [0, 2, 3], [0, 1, 3], [1, 2]]
    by_group = [means[row, means[rows].mean(axis=0).argmax()] for row, rows in enumerate(training_rows)]
    by_seed = [(first[second.argmax()] + second[first.argmax()]) / 2 for first, second in nmi]
    actual = run.variables["nmi_by_method"].loc[corpora]
    np.testing.assert_allclose(actual["tuned on other corpora"], by_group)
    np.testing.assert_allclose(actual["tuned with the labels"], by_seed)
    np.testing.assert_allclose(run.variables["gains"].loc[corpora, "gain"], means[:, 1] - means[:, 0])
    assert SINGLE_GROUP_MESSAGE not in run.text
    check_rerun(run, "short_texts")


def test_short_texts_requires_texts(tmp_path):
    path = write_corpus(tmp_path, "matrix")
    with pytest.raises(tc.InputError, match="short_texts must be one corpus that has its texts"):
        run_chapter("beyond/saturation", corpora="tr23", algorithms="RB-I2", k1=20, b=1, short_texts=path)
