"""Validation and parsing of the arguments that all stages share."""

import contextlib
import numbers
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse

from textclust.errors import InputError

#: A dense or sparse two-dimensional table.
MatrixLike: TypeAlias = ArrayLike | sparse.sparray | sparse.spmatrix


def validate_choice(name: object, choices: Iterable[str], parameter_name: str) -> str:
    """Return the choice that equals `name`, ignoring case."""
    by_key = {choice.casefold(): choice for choice in choices}
    key = str(name).strip().casefold()
    if key not in by_key:
        raise InputError(f"unknown {parameter_name} {name!r}; choose from {', '.join(by_key.values())}")
    return by_key[key]


def validate_integer(value: Any, parameter_name: str, minimum: int = 0) -> int:
    """Return `value` as an int. It must be an integral number of at least `minimum`."""
    is_number = isinstance(value, numbers.Real) and not isinstance(value, bool)
    if not is_number or value % 1 != 0 or value < minimum:
        raise InputError(f"{parameter_name} must be an integer of at least {minimum}, not {value!r}")
    return int(value)


def parse_number(value: object) -> object:
    """Convert a string that holds an int or a float. Return any other value unchanged."""
    if isinstance(value, str):
        for number_type in (int, float):
            with contextlib.suppress(ValueError):
                return number_type(value)
    return value


def as_matrix(values: MatrixLike, parameter_name: str, allow_negative: bool = False) -> sparse.csr_array:
    """Return a float64 CSR copy of a documents x terms table, with sorted indices and no stored zeros."""
    try:
        table: sparse.sparray = values if sparse.issparse(values) else np.asarray(values)
        if table.ndim != 2 or np.iscomplexobj(table):
            raise ValueError(f"got shape {table.shape} and dtype {table.dtype}")
        is_csr = getattr(table, "format", None) == "csr"
        table = table if is_csr else table.astype(np.float64)
        matrix = sparse.csr_array(table, dtype=np.float64, copy=is_csr)
    except (TypeError, ValueError) as error:
        message = f"{parameter_name} must be a table of real numbers, a row per document: {error}"
        raise InputError(message) from error
    if 0 in matrix.shape:
        raise InputError(f"{parameter_name} must have at least one document and one term, not {matrix.shape}")
    matrix.sum_duplicates()
    if (matrix.data == 0).any():
        matrix.eliminate_zeros()
    # scikit-learn's estimator checks require "NaN", "inf" and "Negative values in data" in these messages.
    raise_for_invalid_entries(matrix, ~np.isfinite(matrix.data), f"{parameter_name} must have no NaN or inf")
    if not allow_negative:
        raise_for_invalid_entries(matrix, matrix.data < 0, "Negative values in data are not allowed")
    return matrix


def raise_for_invalid_entries(matrix: sparse.csr_array, is_invalid: np.ndarray, rule: str) -> None:
    """Raise `InputError` with `rule` and the first stored entry for which `is_invalid` is true."""
    if is_invalid.any():
        entry = int(is_invalid.argmax())
        row = np.searchsorted(matrix.indptr, entry, side="right") - 1
        raise InputError(f"{rule}, but row {row}, column {matrix.indices[entry]} is {matrix.data[entry]}")
