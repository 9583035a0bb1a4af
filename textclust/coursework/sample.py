"""A deterministic sample of the BBC articles for each student."""

import functools
import hashlib
import unicodedata
from typing import NamedTuple

import numpy as np

from textclust.corpora.datasets import load_corpus
from textclust.errors import InputError

TOPIC_SIZES = range(60, 121)
TOPIC_COUNTS = range(3, 6)
_load_corpus_once = functools.cache(load_corpus)


class Sample(NamedTuple):
    """Dense counts (articles x terms), each article's topic index, and each column's term."""

    counts: np.ndarray
    topics: np.ndarray
    terms: np.ndarray


def normalize_student(student: str) -> str:
    """Normalize the case, whitespace and Unicode form of a student's name or number."""
    if not isinstance(student, str):
        raise InputError(f'student must be a string, so that 007 is not 7: put it in quotes: "{student}"')
    return " ".join(unicodedata.normalize("NFKC", student).casefold().split())


def draw_sample(student: str, secret_topics: bool = False) -> Sample:
    """Return a few hundred distinct articles, shuffled, with the terms that occur in at least two of them.

    They come from all five topics or, with `secret_topics`, from three, four or five.
    """
    key, corpus = normalize_student(student), _load_corpus_once("bbc")

    def hash_to_int(token: str) -> int:
        # Unlike a random generator, a hash is stable across versions. Changing a `token` changes all samples.
        return int.from_bytes(hashlib.sha256(ascii([key, secret_topics, token]).encode()).digest())

    labels = np.asarray(corpus.labels)
    topic_names = sorted(set(labels.tolist()), key=hash_to_int)
    if secret_topics:
        topic_names = topic_names[: TOPIC_COUNTS[hash_to_int("topics") % len(TOPIC_COUNTS)]]
    row_terms = np.split(corpus.counts.indices, corpus.counts.indptr[1:-1])
    distinct_rows = {terms.tobytes(): row for row, terms in enumerate(row_terms)}.values()
    shuffled_rows = sorted(distinct_rows, key=lambda row: hash_to_int(corpus.documents[row]))
    rows = []
    for name in topic_names:
        size = TOPIC_SIZES[hash_to_int(f"size of {name}") % len(TOPIC_SIZES)]
        rows += [row for row in shuffled_rows if labels[row] == name][:size]
    rows.sort(key=lambda row: hash_to_int(f"place of {row}"))
    counts = corpus.counts[rows]
    columns = np.flatnonzero(np.bincount(counts.indices) >= 2)
    topics = np.array([topic_names.index(label) for label in labels[rows]])
    return Sample(counts[:, columns].toarray().astype(float), topics, np.asarray(corpus.terms)[columns])
