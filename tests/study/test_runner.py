import pickle
import shutil
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import joblib
import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import textclust as tc
from textclust.corpora.cluto import write_cluto
from textclust.errors import TooLargeError
from textclust.folders import cache_folder
from textclust.memory import limit_memory
from textclust.study import parallel
from textclust.study.neighbours import neighbour_agreement
from textclust.study.validity import validity_study

SINGLE_SWEEP = {"weightings": "bm25-tf", "algorithms": "Kmeans", "ks": "2..4"}
GRID = {"weightings": "tf,tf-idf,binary", "algorithms": "Kmeans,UPGMA", "ks": "2..4", "seeds": "0,1"}
LONG_GRID = {"weightings": "bm25-tf", "algorithms": "UPGMA", "ks": "2..9", "k1": "1..150", "n_jobs": 1}


def list_stored_files():
    return sorted(cache_folder().glob("scores/v1/clustering/*.csv"))


def start_long_run(corpus, directory):
    (file := directory / "corpus.pickle").write_bytes(pickle.dumps(corpus))
    code = (
        f"import pandas, sys, textclust as tc; tc.run_study(pandas.read_pickle(sys.argv[1]), **{LONG_GRID})"
    )
    return subprocess.Popen([sys.executable, "-c", code, file])


def test_rows_equal_the_steps_done_separately(corpus):
    corpus.counts.data[: corpus.counts.indptr[1]] = 0
    table = tc.run_study(corpus, "tf,bm25-tf", "Kmeans,Clink", "2,5", "3,4", k1="1,9", b=0.5, restarts=2)
    assert " ".join(table) == "corpus weighting k1 b algorithm k seed NMI FQ PQ EQ objective left_out"
    assert len(table.drop_duplicates(["weighting", "k1", "algorithm", "k", "seed"])) == len(table) == 24
    for row in table.itertuples():
        X = tc.weight(corpus.counts, row.weighting, *([] if row.weighting == "tf" else [row.k1, row.b]))
        settings = {"restarts": 2} if row.algorithm == "Kmeans" else {}
        with pytest.warns(UserWarning, match="no terms"):
            labels = tc.cluster(X, row.algorithm, row.k, row.seed, **settings)
        for measure, score in tc.external_scores(corpus.labels, labels, exclude_noise=True).items():
            assert getattr(row, measure) == round(score, 6)
        assert row.left_out == 1


def test_only_what_is_new_is_computed(corpus, sweeps):
    first = tc.run_study(corpus, "tf", "UPGMA", "2..3", seeds="0..2")
    assert_frame_equal(
        tc.run_study(corpus, "tf", "UPGMA", "2..3", "0..2", k1=3, b=0), first, check_exact=True
    )
    tc.run_study(corpus, "tf", "UPGMA", "3..5", seeds=9)
    tc.run_study(replace(corpus, name="renamed"), "tf", "UPGMA", "2..5")
    tc.run_study(corpus, "tf", "UPGMA", 2, fresh=True)
    assert [ks for _, ks, _ in sweeps] == [[2, 3], [4, 5], [2]]


def test_every_parameter_and_the_content_are_in_the_key(corpus, sweeps):
    changes = [{}, {"k1": 20.000001}, {"b": 0.5}, {"seeds": 1}, {"restarts": 2}, {"iterations": 2}, {"ks": 5}]
    changes += [{"weightings": "bm25-tf-idf"}, {"algorithms": "Spherical"}]
    changes += [{"corpora": replace(corpus, counts=corpus.counts * 2)}]
    changes += [{"corpora": replace(corpus, labels=np.sort(corpus.labels))}]
    for change in changes * 2:
        tc.run_study(**{"corpora": corpus, **SINGLE_SWEEP, **change})
    assert len(sweeps) == len(changes)


@pytest.mark.parametrize(
    "corrupt",
    [
        lambda data: b"",
        lambda data: data[:-20],
        lambda data: b'\0\xff"' * 99,
        lambda data: data.replace(b",0.", b",1.", 1),
        lambda data: data.replace(b"NMI,FQ", b"FQ,NMI"),
    ],
)
def test_a_corrupt_file_is_recomputed_and_rewritten(corpus, sweeps, corrupt):
    first = tc.run_study(corpus, **SINGLE_SWEEP)
    (file,) = list_stored_files()
    original = file.read_bytes()
    file.write_bytes(corrupt(original))
    assert_frame_equal(tc.run_study(corpus, **SINGLE_SWEEP), first, check_exact=True)
    assert (len(sweeps), file.read_bytes()) == (2, original)


def test_pandas_opens_the_cache_and_names_stay_text(corpus):
    table = tc.run_study(replace(corpus, name='=1+1,"é"'), **SINGLE_SWEEP)
    stored = pd.read_csv(list_stored_files()[0])
    assert_frame_equal(stored[table.columns[1:]], table.iloc[:, 1:])
    assert set(stored.corpus) == {'\'=1+1,"é"'}


def test_scores_stored_by_the_first_release_are_found(sweeps):
    """data/release holds a corpus, and the cache that commit bef9945 wrote for these three calls."""
    release = Path(__file__).parent / "data" / "release"
    shutil.copytree(release / "scores", cache_folder() / "scores")
    path = release / "stored.mat"
    table = tc.run_study(path, "bm25-tf-idf", "Kmeans,UPGMA", "2,3", seeds=4, k1=1.2, b=0.75, restarts=3)
    validity_study(path, "tf", 0, "PAM", 2)
    neighbour_agreement(path, "binary", 2)
    assert not sweeps
    assert len(list(cache_folder().glob("scores/v1/*/*.csv"))) == 4
    stored = pd.concat(map(pd.read_csv, release.glob("scores/v1/clustering/*.csv")))
    assert table["NMI"].tolist() == stored.sort_values(["algorithm", "k"])["NMI"].tolist()


def test_an_unwritable_cache_loses_nothing(corpus):
    (cache_folder() / "scores").touch()
    with pytest.warns(UserWarning, match="TEXTCLUST_CACHE") as records:
        assert len(tc.run_study(corpus, **GRID)) == 36
    assert len(records) == 1


def test_a_killed_run_resumes(corpus, sweeps, tmp_path):
    with start_long_run(corpus, tmp_path) as run:
        while len(list_stored_files()) < 3 and run.poll() is None:
            time.sleep(0.002)
        run.kill()
    stored_count = len(list_stored_files())
    resumed = tc.run_study(corpus, **LONG_GRID)
    assert 3 <= stored_count == 150 - len(sweeps) < 150
    assert_frame_equal(resumed, tc.run_study(corpus, **LONG_GRID, fresh=True), check_exact=True)


def test_two_concurrent_runs(corpus, sweeps, tmp_path):
    runs = [start_long_run(corpus, tmp_path) for _ in range(2)]
    assert [run.wait() for run in runs] == [0, 0]
    stored = tc.run_study(corpus, **LONG_GRID)
    assert not sweeps
    assert_frame_equal(stored, tc.run_study(corpus, **LONG_GRID, fresh=True), check_exact=True)


def test_two_workers_give_the_same_scores(corpus, sweeps):
    table = tc.run_study(corpus, **GRID, n_jobs=2)
    assert not sweeps
    assert_frame_equal(table, tc.run_study(corpus, **GRID, n_jobs=1, fresh=True), check_exact=True)


def test_a_large_group_is_split_into_batches(corpus, sweeps, monkeypatch):
    monkeypatch.setattr(parallel, "_MAX_BATCH_COST", 30_000)
    with joblib.parallel_config("threading"):
        table = tc.run_study(corpus, "tf", "Kmeans", 3, "0..39", n_jobs=2)
    assert sorted(seed for *_, seed in sweeps) == list(range(40))
    assert_frame_equal(table, tc.run_study(corpus, "tf", "Kmeans", 3, "0..39", fresh=True), check_exact=True)


def test_memory_limits_the_workers_and_rejects_an_oversized_task(corpus, sweeps):
    with limit_memory(1000), pytest.raises(TooLargeError, match="UPGMA on the 60 documents of toy"):
        tc.run_study(corpus, **GRID)
    assert not sweeps
    with limit_memory(400_000_000):
        tc.run_study(corpus, **GRID, n_jobs=2)
    assert len(sweeps) == 9


def test_dask_workers_need_no_shared_disk(corpus, sweeps, tmp_path):
    from distributed import Client, LocalCluster

    write_cluto(corpus, path := tmp_path / "toy.mat")
    worker_cache = tmp_path / "worker_cache"
    options = {"host": "127.0.0.1", "dashboard_address": None, "env": {"TEXTCLUST_CACHE": str(worker_cache)}}
    options["scheduler_kwargs"] = {"dashboard_address": "127.0.0.1:0"}
    cluster = LocalCluster(n_workers=2, threads_per_worker=1, **options)
    with cluster, Client(cluster), joblib.parallel_config("dask"):
        table = tc.run_study(path, **GRID)
    assert (sweeps, len(list_stored_files()), worker_cache.exists()) == ([], 9, False)
    assert_frame_equal(table, tc.run_study(corpus, **GRID, fresh=True), check_exact=True)


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_an_error_names_the_corpus_and_weighting(corpus, n_jobs):
    duplicates = replace(corpus, counts=corpus.counts[np.arange(60) % 2])
    with pytest.raises(tc.InputError, match="toy, tf: cannot make 3 clusters"):
        tc.run_study(duplicates, "tf", "UPGMA,Clink", 3, n_jobs=n_jobs)


def test_invalid_requests_compute_nothing(corpus, sweeps):
    for change, message in [
        ({"corpora": replace(corpus, labels=None)}, "no class labels"),
        ({"corpora": [corpus, corpus.head(30)]}, "2 corpora are named 'toy'"),
        ({"ks": 61}, "too few for k = 61"),
        ({"n_jobs": 0}, "number of jobs"),
        ({"seed": 1}, "setting 'seed'"),
    ]:
        with pytest.raises(tc.InputError, match=message):
            tc.run_study(**{"corpora": corpus, **SINGLE_SWEEP, **change})
    assert not sweeps


def test_neighbour_agreement_equals_a_naive_version(corpus):
    X = tc.weight(corpus.counts, "tf-idf").toarray()
    order = np.argsort(2 * np.eye(60) - X @ X.T, axis=1)
    is_same_class = corpus.labels[order] == corpus.labels[:, None]
    table = neighbour_agreement(corpus, "tf-idf", r_max=25)
    assert table.agreement.tolist() == pytest.approx([100 * is_same_class[:, :r].mean() for r in table.r])
    with pytest.raises(tc.InputError, match="too few"):
        neighbour_agreement(corpus, "tf", r_max=60)
