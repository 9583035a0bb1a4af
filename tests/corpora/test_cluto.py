import tracemalloc
from dataclasses import replace

import numpy as np
import pytest
from scipy import io, sparse

from textclust.corpora.cluto import read_cluto, write_cluto
from textclust.corpora.corpus import Corpus
from textclust.errors import InputError
from textclust.folders import get_data_directory


@pytest.fixture
def path(tmp_path):
    return tmp_path / "x.mat"


def parse_matrix(path, content):
    path.write_bytes(content)
    return read_cluto(path).counts.toarray().tolist()


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        (b"2 2 1\n\n2 5\n", [[0, 0], [0, 5]]),
        (b"2 2 1\n2 5\n\n", [[0, 5], [0, 0]]),
        (b"2 2 1\n2 5\n\n\n \n", [[0, 5], [0, 0]]),
        (b"1 3 2\n3 7 1 4", [[4, 0, 7]]),
        (b" 1\t3  2 \r\n   1 4.00\t3 7.00  \r\n", [[4, 0, 7]]),
        (b"1 3 2\r1 4.50 3 1e2\r", [[4.5, 0, 100]]),
        (b"\xef\xbb\xbf1 1 1\n1 2\n", [[2]]),
        (b"2 2\n1 0\n0.5 -3\n", [[1, 0], [0.5, -3]]),
        (b"1 2 0\n\n", [[0, 0]]),
        (b"1 2 2\n1 .00 2 3\n", [[0, 3]]),
        (b"1 1 1\n1 99999999999999999999\n", [[1e20]]),
    ],
)
def test_valid_files(path, content, expected):
    assert parse_matrix(path, content) == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"", "line 1: the file is empty"),
        (b"some words\n", "line 1: expected"),
        (b"0 2 0\n", "line 1: .*at least one row"),
        (b"1 2 2\n1 1\n", "line 1: .*declares 2 non-zeros.*have 1"),
        (b"2 2 2\n1 1\n3 1\n", "line 3: column 3 is out of range"),
        (b"2 2 1\n\n0 1\n", "line 3: column 0 is out of range"),
        (b"1 2 1\n1.5 1\n", "line 2: column 1.5"),
        (b"2 2 3\n2 1\n2 1 2 1\n", "line 3: column 2 appears twice"),
        (b"3 2 3\n1 1\n2 1\n", "line 3: .*truncated"),
        (b"2 2 3\n1 1\n1 1 2", "line 3: .*truncated"),
        (b"1 2 2\n1 1\n\n2 1\n", "line 4: more rows"),
        (b"2 2\n1 1\n1\n", "line 3: .*expected 2 numbers"),
        (b"2 2 2\n1 1\n1 1,5\n", "line 3: '1,5' is not"),
        (b"1 2 1\n1 1.00.00\n", "line 2: .* is not"),
        (b"1 2 1\n1 1-2\n", "line 2: .* is not"),
        (b"1 2 1\n1 nan\n", "line 2: 'nan' is not"),
        (b"1 2 1\n1 1e999\n", "line 2: .* is not a finite"),
        (b"1 2 1\n1 \xe9\n", "line 2: not UTF-8"),
        ("1 1 1\n1 1\n".encode("utf-16-le"), "line 1: not UTF-8"),
    ],
)
def test_errors_name_file_line_and_cause(path, content, message):
    with pytest.raises(InputError, match=f"x.mat, {message}"):
        parse_matrix(path, content)


def test_matlab_file(path):
    io.savemat(path, {"x": np.eye(2)})
    with pytest.raises(InputError, match=r"x\.mat, line 1: .*MATLAB"):
        read_cluto(path)


@pytest.mark.parametrize(
    "header", ["1000000000 2 1", "1 1000000000 1", "1 2 1000000000", "1000000000 9999999"]
)
def test_huge_header_values_allocate_little_memory(path, header):
    tracemalloc.start()
    try:
        with pytest.raises(InputError, match="1,000,000,000"):
            parse_matrix(path, header.encode() + b"\n1 1\n")
        assert tracemalloc.get_traced_memory()[1] < 1e6
    finally:
        tracemalloc.stop()


def test_sidecar_files(path):
    path.write_text("2 1 2\n1 1\n1 2\n")
    class_path = path.with_name("x.mat.rclass")
    class_path.write_bytes("\ufeffNA \r\ncafé au lait\r\n\r\n".encode())
    corpus = read_cluto(path)
    assert (list(corpus.labels), corpus.terms, corpus.documents) == (["NA", "café au lait"], None, ["1", "2"])
    for content, message in [("a\n", "line 2: .*1 names.*2 rows"), ("a\n\nb\n", "line 2: .*blank")]:
        class_path.write_text(content)
        with pytest.raises(InputError, match=f"x.mat.rclass, {message}"):
            read_cluto(path)


def make_random_corpus(seed):
    rng = np.random.default_rng(seed)
    rows, columns = rng.integers(1, 9, size=2)
    values = rng.integers(1, 200, (rows, columns)) if seed % 2 else rng.lognormal(0, 20, (rows, columns))
    counts = sparse.csr_array(values * (rng.random((rows, columns)) < 0.4))
    terms, documents = [f"é{i}" for i in range(columns)], [f"doc {i}" for i in range(rows)]
    return Corpus(counts, rng.choice(["a", "b c"], rows), terms, documents, "x")


@pytest.mark.parametrize("seed", range(20))
def test_round_trip(path, seed):
    corpus = make_random_corpus(seed)
    write_cluto(corpus, path)
    actual = read_cluto(path)
    assert np.array_equal(actual.counts.toarray(), corpus.counts.toarray())
    assert (actual.fingerprint, actual.terms, actual.documents) == (
        corpus.fingerprint,
        corpus.terms,
        corpus.documents,
    )


@pytest.mark.parametrize("seed", range(20))
def test_whitespace_and_column_order_are_ignored(path, seed):
    rng, counts = np.random.default_rng(seed), make_random_corpus(seed).counts
    lines = [f"{counts.shape[0]} {counts.shape[1]} {counts.nnz}"]
    for row in counts.toarray():
        separator = rng.choice([" ", "\t", "   "])
        lines.append(
            separator
            + separator.join(f"{j + 1}{separator}{row[j]}" for j in rng.permutation(row.nonzero()[0]))
        )
    line_ending = str(rng.choice(["\n", "\r\n", " \n"]))
    assert parse_matrix(path, (line_ending.join(lines) + line_ending).encode()) == counts.toarray().tolist()


def test_corrupt_file_is_rejected_or_matches_reference_parser(path):
    rng, accepted_count = np.random.default_rng(0), 0
    for _ in range(400):
        content = bytearray(b"3 4 4\n1 2.00 3 15.00\n\n2 1.00 4 7.00\n")
        content[rng.integers(len(content))] = rng.choice(list(b"0159 \n.-+ex\x01\xff"))
        try:
            table = parse_matrix(path, bytes(content))
        except InputError:
            continue
        accepted_count += 1
        expected = np.zeros(np.shape(table))
        for row, line in enumerate(content.decode().split("\n")[1:]):
            for column, value in np.reshape([float(token) for token in line.split()], (-1, 2)):
                expected[row, int(column) - 1] = value
        assert table == expected.tolist()
    assert 20 < accepted_count < 380


def test_write_rejects_corpus_that_cannot_round_trip(path):
    corpus = make_random_corpus(1)
    with pytest.raises(InputError, match="one line"):
        write_cluto(replace(corpus, documents=["a\nb"] * len(corpus.documents)), path)
    assert not path.exists()
    write_cluto(corpus, path)
    with pytest.raises(InputError, match="rclass belongs to other data"):
        write_cluto(replace(corpus, labels=None), path)


def test_the_labs_fbis_file_is_read(real_corpus):
    expected = real_corpus("fbis")
    actual = read_cluto(get_data_directory() / "fbis.mat")
    assert (actual.fingerprint, actual.terms) == (expected.fingerprint, None)
