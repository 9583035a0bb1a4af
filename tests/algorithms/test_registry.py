import subprocess
import sys

import numpy as np
from sklearn.metrics.pairwise import cosine_similarity

import textclust as tc
from tests.algorithms.naive import make_topic_rows
from textclust.algorithms import kmeans
from textclust.algorithms.registry import Algorithm


def test_new_entry_clusters_and_predicts_by_cosine(monkeypatch):
    def cluster_round_robin(vectors, ks, seed):
        for k in ks:
            yield np.arange(len(vectors)) % k, np.nan

    monkeypatch.setattr(kmeans, "cluster_round_robin", cluster_round_robin, raising=False)
    entry = Algorithm("Cyclic-Kmeans", "Round robin", "partitional", "kmeans.cluster_round_robin")
    monkeypatch.setitem(tc.ALGORITHMS, entry.name, entry)
    model = tc.DocumentClusterer(4, entry.name).fit(make_topic_rows(0, n=12))
    new_rows = make_topic_rows(1, n=200)
    assert model.labels_.tolist() == [0, 1, 2, 3] * 3
    expected = cosine_similarity(new_rows, model.cluster_centers_).argmax(axis=1)
    np.testing.assert_array_equal(model.predict(new_rows), expected)


def test_reading_the_registry_does_not_import_numba():
    code = "import sys, textclust as tc; tc.ALGORITHMS['Kmeans'].complete({}); print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
