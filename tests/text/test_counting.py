import hashlib
import pickle
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from sklearn.feature_extraction.text import CountVectorizer

from textclust.corpora.datasets import load_corpus
from textclust.errors import InputError
from textclust.text.counting import fit_counts
from textclust.text.tokenizer import Tokenizer

TEXTS = ["Economies, economy; the ECONOMY.", "the of", "cats economy cat"]


def make_random_texts(seed, letters):
    rng = np.random.default_rng(seed)
    return ["".join(rng.choice(list(letters), rng.integers(0, 80))) for _ in range(30)]


def test_worked_example():
    counts, vocabulary = fit_counts(iter(TEXTS))
    assert counts.toarray().tolist() == [[0, 3], [0, 0], [2, 1]]
    assert (vocabulary.stems, vocabulary.terms) == (["cat", "economi"], ["cat", "economy"])


def test_minimum_document_frequency():
    counts, vocabulary = fit_counts(TEXTS, min_documents=2)
    assert (counts.toarray().tolist(), vocabulary.terms) == ([[3], [0], [1]], ["economy"])


def test_fixed_vocabulary_survives_pickling_and_ignores_new_terms():
    vocabulary = pickle.loads(pickle.dumps(fit_counts(TEXTS)[1]))
    assert vocabulary.count(["dogs, catting", ""]).toarray().tolist() == [[1, 0], [0, 0]]
    assert vocabulary.count([""]).toarray().tolist() == [[0, 0]]


@pytest.mark.parametrize(
    ("texts", "message"),
    [
        ("one text", "list of texts"),
        (pd.DataFrame({"text": ["cat"]}), "list of texts"),
        (["cat", float("nan")], "index 1 is not a string"),
        ([], "no documents"),
        (["the", ""], "no terms are left"),
        (["cat", "dog"], "none occurs in min_documents=2"),
    ],
)
def test_invalid_input_raises(texts, message):
    with pytest.raises(InputError, match=message):
        fit_counts(texts, min_documents=2)


@pytest.mark.parametrize("seed", range(10))
def test_equals_count_vectorizer_without_stemming(seed):
    texts = make_random_texts(seed, "anTOéЖ1  ,\n—")
    tokenizer = Tokenizer("english", stem=False, keep_numbers=True, skip_cleaning="all")
    counts, vocabulary = fit_counts(texts, tokenizer)
    reference = CountVectorizer(stop_words="english")
    assert np.array_equal(counts.toarray(), reference.fit_transform(texts).toarray())
    assert vocabulary.terms == list(reference.get_feature_names_out())


@pytest.mark.parametrize("seed", range(10))
def test_counts_match_tokens_regardless_of_text_order(seed):
    texts = make_random_texts(seed, "aesSé经济\u0301  ,—")
    counts, vocabulary = fit_counts(texts)
    assert counts.has_canonical_format
    for row, tokens in zip(counts.toarray(), vocabulary.tokenizer.tokenize(texts), strict=True):
        assert {vocabulary.stems[j]: row[j] for j in row.nonzero()[0]} == Counter(tokens)
    assert np.array_equal(vocabulary.count(texts).toarray(), counts.toarray())
    assert fit_counts(texts[::-1])[1] == vocabulary


def test_equals_doc2mat_on_bbc():
    """The digest is of "term,count,documents" lines from doc2mat 1.0, run with -skipnumeric.

    Its stop list cannot be redistributed, so this compares terms that no word on that list stems to.
    """
    tokenizer = Tokenizer(stop_words=None, min_length=3, ascii_only=True)
    counts, vocabulary = fit_counts(load_corpus("bbc").texts, tokenizer)
    table = zip(vocabulary.stems, counts.sum(axis=0), (counts > 0).sum(axis=0), strict=True)
    lines = [f"{stem},{total:.0f},{df}" for stem, total, df in table if len(stem) >= 10 or stem[0] in "xz"]
    assert len(lines) == 1412
    assert hashlib.sha256("\n".join(lines).encode()).hexdigest()[:16] == "6abbbf5f5b36fabb"
