from dataclasses import replace

import numpy as np
import pytest
from scipy import sparse

from textclust.corpora.corpus import Corpus
from textclust.errors import InputError

COUNTS = [[1, 0, 2], [0, 3, 0]]
CORPUS = Corpus(sparse.csr_array(COUNTS), np.array(["a", "b"]), list("xyz"), ["1", "2"], "tiny", ["p", "q"])


def test_repr_is_short():
    assert repr(CORPUS) == "<Corpus tiny: 2 documents, 3 terms, 2 classes>"


def test_head_truncates_every_row_field():
    head = CORPUS.head(1)
    assert head.counts.toarray().tolist() == COUNTS[:1]
    assert (list(head.labels), head.documents, head.texts, head.terms) == (["a"], ["1"], ["p"], list("xyz"))
    assert CORPUS.head(9).fingerprint == CORPUS.fingerprint
    with pytest.raises(InputError, match="at least 1"):
        CORPUS.head(-1)


def test_fingerprint_ignores_storage_and_names():
    arrays = (np.array([2, 1, 0, 3], dtype="f4"), np.array([2, 0, 0, 1], dtype="i8"), np.array([0, 2, 4]))
    other = Corpus(sparse.csr_array(arrays), np.array(["a", "b"], dtype=object), None, ["u", "v"], "other")
    assert other.fingerprint == CORPUS.fingerprint


def test_fingerprint_depends_on_counts_and_labels():
    counts = [[[1, 0, 2], [0, 4, 0]], [[1, 2, 0], [0, 3, 0]], [[1, 0, 2, 0], [0, 3, 0, 0]]]
    changed = [replace(CORPUS, counts=sparse.csr_array(table), terms=None) for table in counts]
    changed += [
        replace(CORPUS, labels=labels) for labels in (None, np.array(["ab", ""]), np.array(["b", "a"]))
    ]
    assert len({corpus.fingerprint for corpus in [CORPUS, *changed]}) == 7


def test_wrong_label_count_raises():
    with pytest.raises(InputError, match="labels has 1"):
        replace(CORPUS, labels=np.array(["a"]))
