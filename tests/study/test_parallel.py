import subprocess
import sys
import time

import joblib
import numpy as np
import psutil
import pytest
from scipy import sparse

import textclust as tc
from textclust.folders import cache_folder
from textclust.study import parallel
from textclust.study.experiment import Method


def wait_until(condition, timeout=60):
    deadline = time.monotonic() + timeout
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


def test_workers_end_when_their_parent_is_killed():
    code = "import textclust as tc; tc.run_study('bbc', 'bm25-tf', 'UPGMA', 2, k1='1..400', n_jobs=2)"
    with subprocess.Popen([sys.executable, "-c", code]) as parent:
        try:
            wait_until(lambda: any(cache_folder().rglob("*.csv")))
            children = psutil.Process(parent.pid).children(recursive=True)
        finally:
            parent.kill()
    assert len(children) >= 2

    def is_running(process):
        try:
            return process.status() != psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return False

    wait_until(lambda: not any(map(is_running, children)))


def test_finished_tasks_of_a_failed_batch_are_stored(monkeypatch):
    counts = sparse.csr_array(np.eye(4) + 1)
    corpus = tc.Corpus(counts, np.array(list("aabb")), None, list("1234"), "tiny")
    compute_rows = Method.compute_rows

    def fail_for_clink(method, *arguments):
        if method.algorithm == "Clink":
            raise tc.InputError("no result")
        return compute_rows(method, *arguments)

    monkeypatch.setattr(Method, "compute_rows", fail_for_clink)
    monkeypatch.setattr(parallel, "_split_groups", lambda groups, worker_count: groups)
    with joblib.parallel_config("threading"), pytest.raises(tc.InputError, match="no result"):
        tc.run_study(corpus, "tf", "UPGMA,Clink", 2, n_jobs=2)
    assert len(list(cache_folder().rglob("*.csv"))) == 1
