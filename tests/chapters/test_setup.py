import re

import pytest

import textclust as tc
from tests.chapters.harness import NOTICE, run_chapter, write_corpus

SMALL_GRID = {"corpora": "tr31", "weightings": "tf", "algorithms": "UPGMA", "ks": 5}


def test_example_on_tr31_gives_the_published_and_the_recorded_value(real_corpus):
    real_corpus("tr31")
    run = run_chapter("whissell/setup", example_corpus="tr31", **SMALL_GRID)
    actual = run.variables["example"].loc["from counts"]
    # Table 4 publishes this F-measure for UPGMA.
    assert actual["tf-idf"] == pytest.approx(0.688, abs=5e-4)
    tf, tf_idf = (tc.run_study("tr31", name, "UPGMA")["FQ"].mean() for name in ("tf", "tf-idf"))
    assert actual["change, %"] == pytest.approx(100 * (tf_idf / tf - 1), abs=1e-3)
    assert "example&#95;corpus = tr31" in run.text


def test_example_on_fbis_uses_2000_documents(real_corpus):
    real_corpus("fbis")
    run = run_chapter("whissell/setup", example_corpus="FBIS", **SMALL_GRID)
    assert len(run.variables["clusterings"]["tf"][2]) == 2000


def test_example_fails_if_a_recorded_score_differs(monkeypatch):
    scores = tc.run_study("bbc", "tf,tf-idf", "UPGMA")
    scores.loc[scores["k"] == 7, "FQ"] += 1e-4
    monkeypatch.setattr(tc, "run_study", lambda *arguments, **parameters: scores)
    with pytest.raises(AssertionError) as error:
        run_chapter("whissell/setup", **SMALL_GRID)
    cell_variables = error.traceback[-1].frame.f_globals
    assert "example" in cell_variables
    assert "scores" not in cell_variables


def test_tables_on_a_users_corpus_equal_a_direct_computation(tmp_path):
    path = write_corpus(tmp_path, "<b>$\\x{$")
    run = run_chapter("whissell/setup", corpora=path, weightings="bm25-tf", algorithms="UPGMA", ks=4, k1=0)
    corpus = tc.read_corpus(path)
    assert run.variables["table_1"].loc[corpus.name].tolist() == [60, 80, 3]
    # With k1 = 0, BM25's saturated counts are binary.
    assert run.variables["vectors"]["bm25-tf"] == pytest.approx([3**-0.5] * 3)
    labels = tc.cluster(tc.weight(corpus.counts, "binary"), "UPGMA", 4)
    expected_nmi = tc.external_scores(corpus.labels, labels)["NMI"]
    assert run.variables["mean_nmi"].loc[corpus.name, "bm25-tf"] == pytest.approx(expected_nmi, abs=1e-6)
    assert NOTICE in run.text
    assert "<b>" not in run.text
    assert not re.search(r"\bnan\b", run.text)
