import io
import sys
import threading

import numba
import numpy as np
import pytest

import textclust as tc
from tests.algorithms import naive
from textclust.algorithms import threads


@pytest.fixture(autouse=True)
def use_threads_for_any_size(monkeypatch):
    monkeypatch.setattr(threads, "_MIN_WORK", 0)
    monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", 3)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)


@pytest.mark.parametrize("name", ["Kmeans", "Direct-H1", "RB-I2", "Consensus", "PAM", "Spect-Sy", "UPGMA"])
def test_threads_do_not_change_the_labels(name):
    X = naive.make_topic_rows(0, n=200)
    actual = tc.sweep(X, name, [2, 11])
    with threads.run_serially():
        np.testing.assert_equal(actual, tc.sweep(X, name, [2, 11]))


def test_thread_limits(monkeypatch):
    assert set(threads.map_in_threads(threads.get_thread_count, [1, 1], 1)) == {1}
    assert threads.get_thread_count(1) == 3
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert set(threads.map_in_threads(lambda _: threading.get_ident(), [1, 1], 1)) == {threading.get_ident()}


def test_a_study_starts_no_thread_pool(monkeypatch):
    monkeypatch.setattr(threads, "ThreadPool", None)
    assert len(tc.run_study(tc.load_corpus("bbc").head(600), "tf", "Kmeans,PAM", 9, n_jobs=1)) == 2


@pytest.mark.parametrize("name", ["Kmeans", "RB-I2", "NC-NMF", "Agglo-I2"])
@pytest.mark.parametrize("is_terminal", [True, False])
def test_progress_bar_appears_only_on_a_terminal(monkeypatch, name, is_terminal):
    X, stream = naive.make_topic_rows(0), io.StringIO()
    tc.cluster(X, name, 5)  # Any notice about compiling is printed here.
    stream.isatty = lambda: is_terminal
    monkeypatch.setattr(sys, "stderr", stream)
    monkeypatch.setattr(threads, "_PROGRESS_DELAY_SECONDS", 0)
    tc.cluster(X, name, 5)
    assert ("clustering: " in stream.getvalue()) == is_terminal
