"""CLUTO's format: a matrix `X.mat` and its sidecar files `X.mat.rclass`, `.clabel` and `.rlabel`."""

import itertools
import re
import warnings
from collections.abc import Iterable
from pathlib import Path

import numpy as np
from scipy import sparse

from textclust.corpora.corpus import Corpus, make_row_names
from textclust.corpora.file_io import get_base_name, raise_parse_error, read_preview, read_text
from textclust.errors import InputError
from textclust.validation import as_matrix

# The file size bounds the row and entry counts, but not the column count in the header.
MAX_COLUMNS = 20_000_000
_HEADER = re.compile(r"\s*(\d{1,18})\s+(\d{1,18})(?:\s+(\d{1,18}))?\s*", re.ASCII)
_LINE_END = re.compile(r"[\r\n]")
_NUMBER = re.compile(rb"[+-]?(\d+(\.\d*)?|\.\d+)([eE][+-]?\d+)?")


def read_cluto(path: str | Path, encoding: str | None = None) -> Corpus:
    """Read a sparse or dense CLUTO matrix, and those of its sidecar files that exist."""
    path = Path(path)
    counts = read_matrix(path, encoding)
    n_rows, n_columns = counts.shape
    classes = read_sidecar(path, "rclass", n_rows, encoding)
    terms = read_sidecar(path, "clabel", n_columns, encoding)
    documents = read_sidecar(path, "rlabel", n_rows, encoding) or make_row_names(n_rows)
    labels = None if classes is None else np.array(classes)
    return Corpus(counts, labels, terms, documents, get_base_name(path))


def write_cluto(corpus: Corpus, path: str | Path) -> None:
    """Write the matrix and its sidecar files, so that `read_cluto` returns the same corpus."""
    path = Path(path)
    counts = as_matrix(corpus.counts, "counts", allow_negative=True)
    documents = None if list(corpus.documents) == make_row_names(counts.shape[0]) else corpus.documents
    sidecars = {"rclass": corpus.labels, "clabel": corpus.terms, "rlabel": documents}
    lines = {kind: [str(name) for name in names] for kind, names in sidecars.items() if names is not None}
    for kind in sidecars:
        if kind not in lines and (stale_path := get_sidecar_path(path, kind)).exists():
            raise InputError(f"{stale_path} belongs to other data; remove it or choose another path")
    for name in itertools.chain(*lines.values()):
        if not name.strip() or "\n" in name or "\r" in name:
            raise InputError(f"{path}: a name in CLUTO's files must be one line of text, not {name!r}")
    write_matrix(counts, path)
    for kind, values in lines.items():
        write_lines(values, get_sidecar_path(path, kind))


def write_lines(lines: Iterable[str], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.writelines(f"{line}\n" for line in lines)


def get_sidecar_path(path: Path, kind: str) -> Path:
    """Return the path of a matrix's sidecar file. `kind` is an extension such as "clabel"."""
    plain_path = path.with_name(f"{path.name.removesuffix('.gz')}.{kind}")
    gzip_path = plain_path.with_name(f"{plain_path.name}.gz")
    return gzip_path if path.suffix == ".gz" and gzip_path.exists() else plain_path


def read_sidecar(matrix_path: Path, kind: str, size: int, encoding: str | None = None) -> list[str] | None:
    """Return the names in a matrix's sidecar file, or None if there is no such file or it has none."""
    path, axis = get_sidecar_path(matrix_path, kind), "columns" if kind == "clabel" else "rows"
    if not path.exists():
        return None
    text = read_text(path, encoding).rstrip()
    names = [line.strip() for line in text.split("\n")] if text else []
    if kind == "clabel" and len(names) == size + 1 and names[-1].endswith(": continuous."):
        return None  # The file of fbis is in C4.5's format: the classes, and then a placeholder per column.
    if "" in names:
        raise_parse_error(path, names.index("") + 1, "the line is blank; each line must contain a name")
    if len(names) != size:
        cause = f"the file has {len(names)} names, but the matrix has {size} {axis}"
        raise_parse_error(path, min(len(names), size) + 1, cause)
    return names


def looks_like_matrix(start: str) -> bool:
    """Return whether the start of a file is a CLUTO header followed by numbers only."""
    return bool(_HEADER.fullmatch(_LINE_END.split(start, 1)[0]) and re.fullmatch(r"[0-9\s.eE+-]*", start))


def read_header(path: Path, encoding: str | None = None) -> tuple[int, int, int | None]:
    """Return the header's row, column and non-zero counts. The last is None for a dense matrix."""
    start = read_preview(path, encoding)
    line = _LINE_END.split(start, 1)[0]
    if not start:
        raise_parse_error(path, 1, "the file is empty")
    if line.startswith("MATLAB"):
        raise_parse_error(path, 1, "a MATLAB file, not a CLUTO matrix; read it with scipy.io.loadmat")
    if "\0" in line or "\ufffd" in line:
        raise_parse_error(path, 1, "not UTF-8 text; a CLUTO matrix is a plain text file")
    header = _HEADER.fullmatch(line)
    if not header:
        raise_parse_error(path, 1, f"expected 'rows columns [non-zeros]', not {line.strip()[:40]!r}")
    n_rows, n_columns = int(header[1]), int(header[2])
    if n_rows == 0 or n_columns == 0:
        raise_parse_error(path, 1, f"expected at least one row and column, not {n_rows} x {n_columns}")
    if n_columns > MAX_COLUMNS:
        raise_parse_error(path, 1, f"the header declares {n_columns:,} columns; the limit is {MAX_COLUMNS:,}")
    return n_rows, n_columns, None if header[3] is None else int(header[3])


def read_matrix(path: Path, encoding: str | None = None) -> sparse.csr_array:
    """Parse the matrix without its sidecar files. Array sizes come from the rows, not from the header."""
    n_rows, n_columns, nonzeros = read_header(path, encoding)
    body = read_text(path, encoding).partition("\n")[2].encode()
    offsets = _compute_line_offsets(body)
    line_count = len(offsets) - 1
    if line_count < n_rows:
        raise_parse_error(path, line_count + 1, f"file truncated after {line_count:,} of {n_rows:,} rows")
    # Trailing blank lines are ignored.
    _check_rows(path, offsets[1:] > offsets[n_rows], f"more rows than the declared {n_rows:,}")
    offsets = offsets[: n_rows + 1]
    numbers = _parse_numbers(path, body, offsets)
    if nonzeros is None:
        _check_rows(path, np.diff(offsets) != n_columns, f"expected {n_columns} numbers in each row")
        return sparse.csr_array(numbers.reshape(n_rows, n_columns))
    return _build_sparse_matrix(path, numbers, offsets, n_columns, nonzeros)


def _compute_line_offsets(body: bytes) -> np.ndarray:
    """Return the number of tokens before each line, followed by the total."""
    codes = np.frombuffer(body, dtype=np.uint8)
    in_token = codes > ord(" ")
    starts_token = in_token.copy()
    starts_token[1:] &= ~in_token[:-1]
    line_ends = np.flatnonzero(codes == ord("\n"))
    if body and not body.endswith(b"\n"):
        line_ends = np.append(line_ends, len(body))
    return np.append(0, np.searchsorted(np.flatnonzero(starts_token), line_ends))


def _parse_numbers(path: Path, body: bytes, offsets: np.ndarray) -> np.ndarray:
    if offsets[-1] == 0:
        return np.empty(0)
    # Counts are mostly integers, though often written 3.00, and integers parse several times faster.
    integer_body = body.replace(b".00 ", b" ").replace(b".00\n", b"\n")
    is_integral = not integer_body.translate(None, b"0123456789 \t\n")
    attempts = [(integer_body, np.int64, 2**53)] * is_integral + [(body, np.float64, np.inf)]
    for text, dtype, limit in attempts:
        try:
            # Older NumPy only warns about a token that is not a number.
            with warnings.catch_warnings(action="error", category=DeprecationWarning):
                numbers = np.fromstring(text, dtype=dtype, sep=" ")
        except (ValueError, DeprecationWarning):
            continue
        if len(numbers) == offsets[-1] and (np.abs(numbers) < limit).all():
            return numbers.astype(np.float64, copy=False)
    for line_number, line in enumerate(body.split(b"\n"), start=2):
        for token in line.split():
            if not _NUMBER.fullmatch(token) or not np.isfinite(float(token)):
                raise_parse_error(path, line_number, f"{token.decode()[:40]!r} is not a finite number")
    raise InputError(f"{path}: the rows must contain only numbers")


def _build_sparse_matrix(
    path: Path, numbers: np.ndarray, offsets: np.ndarray, n_columns: int, nonzeros: int
) -> sparse.csr_array:
    _check_rows(path, offsets[1:] % 2 == 1, "a column has no value: the row is truncated")
    indptr, columns, values = offsets // 2, numbers[0::2], numbers[1::2]

    def check_columns(indices: np.ndarray, is_invalid: np.ndarray, cause: str) -> None:
        if is_invalid.any():
            entry = is_invalid.argmax()
            line = int(np.searchsorted(indptr, entry, side="right")) + 1
            raise_parse_error(path, line, f"column {indices[entry]:.15g} {cause}")

    is_valid = (columns >= 1) & (columns <= n_columns) & (columns == np.floor(columns))
    check_columns(columns, ~is_valid, f"is out of range: expected an integer from 1 to {n_columns}")
    if len(values) != nonzeros:
        raise_parse_error(path, 1, f"header declares {nonzeros:,} non-zeros; the rows have {len(values):,}")
    index_type = np.int32 if nonzeros < 2**31 else np.int64
    arrays = values.copy(), columns.astype(index_type) - 1, indptr.astype(index_type)
    matrix = sparse.csr_array(arrays, shape=(len(offsets) - 1, n_columns))
    matrix.sort_indices()
    is_duplicate = np.diff(matrix.indices, prepend=-1) == 0
    is_duplicate[indptr[indptr < nonzeros]] = False
    check_columns(matrix.indices + 1, is_duplicate, "appears twice in this row")
    matrix.eliminate_zeros()
    return matrix


def write_matrix(counts: sparse.csr_array, path: Path) -> None:
    # Each distinct number is formatted once.
    pairs = np.column_stack([counts.indices + 1, counts.data]).ravel()
    distinct, inverse = np.unique(pairs, return_inverse=True)
    tokens = np.array([repr(number).removesuffix(".0") for number in distinct.tolist()], object)[inverse]
    rows = (" ".join(row.tolist()) for row in np.split(tokens, 2 * counts.indptr[1:-1].astype(int)))
    write_lines(itertools.chain([f"{counts.shape[0]} {counts.shape[1]} {counts.nnz}"], rows), path)


def _check_rows(path: Path, is_invalid: np.ndarray, cause: str) -> None:
    if is_invalid.any():
        raise_parse_error(path, int(is_invalid.argmax()) + 2, cause)
