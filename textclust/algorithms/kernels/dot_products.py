"""The dot product of a document with the sum of a cluster's documents, in two forms.

Rows hold fixed-point integers, so the arithmetic is exact and both forms give the same labels. A pass over
`SparseState` always costs the same. One over `GramState` costs in proportion to the number of moves, so a
run can start in the first form and end in the second. A state holds clusters in numbered slots:

- `move` takes a document from slot `source` (none if -1) to `target`, and returns both previous dot products.
- `compute_dots` writes a document's dot product with every slot to `out`.
- `prefetch_document` loads a document's row into the CPU cache.
- `load_block` updates `dots[slots, column]` for documents `start:stop`, and returns their first column.
"""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from textclust.algorithms.jit import kernel, register_method
from textclust.algorithms.kernels.csr import CsrArrays, add_scaled, drop_unused_columns, get_csr_arrays
from textclust.algorithms.kernels.simd import allocate_aligned, combine_rows, pad_width, prefetch

#: The length of a unit vector in fixed point. A dot product then fits in 32 bits.
UNIT = 2.0**15
#: The maximum number of documents per call of `load_block`.
BLOCK_SIZE = 256

#: One of the state classes. numba compiles each kernel once per class.
DotProductState = Any

register_method("move", lambda self, row, source, target: self.instance_class.move)
register_method("compute_dots", lambda self, row, out: self.instance_class.compute_dots)
register_method("prefetch_document", lambda self, row: self.instance_class.prefetch_document)
register_method("load_block", lambda self, start, stop, slots: self.instance_class.load_block)


class GramState(NamedTuple):
    """Every dot product, updated from the n x n Gram matrix."""

    gram: np.ndarray
    dots: np.ndarray

    def move(self, row: int, source: int, target: int) -> tuple[float, float]:
        gram_row, source_dots, target_dots = self.gram[row], self.dots[source], self.dots[target]
        previous_dots = source_dots[row], target_dots[row]
        if source < 0:
            for i in range(len(gram_row)):
                target_dots[i] += gram_row[i]
        else:
            for i in range(len(gram_row)):
                product = np.float64(gram_row[i])
                source_dots[i] -= product
                target_dots[i] += product
        return previous_dots

    def compute_dots(self, row: int, out: np.ndarray) -> None:
        for slot in range(len(self.dots)):
            out[slot] = self.dots[slot, np.uint64(row)]

    def prefetch_document(self, row: int) -> None:
        pass

    def load_block(self, start: int, stop: int, slots: tuple[int, int]) -> int:
        return start


class SparseState(NamedTuple):
    """The cluster sums as a terms x slots array, so memory is linear in the corpus size."""

    rows: CsrArrays
    sums: np.ndarray
    dots: np.ndarray
    scratch: np.ndarray

    def move(self, row: int, source: int, target: int) -> tuple[float, float]:
        start, stop = self.rows.starts[row], self.rows.starts[row + 1]
        terms, weights = self.rows.columns[start:stop], self.rows.values[start:stop]
        source_sums, target_sums, source_dot, target_dot = self.sums[:, source], self.sums[:, target], 0, 0
        for entry in range(len(terms)):
            source_dot += weights[entry] * source_sums[terms[entry]]
            target_dot += weights[entry] * target_sums[terms[entry]]
        add_scaled(target_sums, terms, weights, 1, np.uint64(0))
        if source >= 0:
            add_scaled(source_sums, terms, weights, -1, np.uint64(0))
        return float(source_dot), float(target_dot)

    def compute_dots(self, row: int, out: np.ndarray) -> None:
        start, stop = self.rows.starts[row], self.rows.starts[row + 1]
        terms, weights = self.rows.columns[start:stop], self.rows.values[start:stop]
        combine_rows(out, self.sums, terms, weights, 0, self.sums.shape[1])

    def prefetch_document(self, row: int) -> None:
        for entry in range(np.int64(self.rows.starts[row]), np.int64(self.rows.starts[row + 1]), 16):
            prefetch(self.rows.columns, entry)
            prefetch(self.rows.values, entry)

    def load_block(self, start: int, stop: int, slots: tuple[int, int]) -> int:
        for i in range(stop - start):
            first, last = self.rows.starts[start + i], self.rows.starts[start + i + 1]
            terms, weights = self.rows.columns[first:last], self.rows.values[first:last]
            combine_rows(self.scratch, self.sums, terms, weights, slots[0] // 8 * 8, slots[1])
            for slot in range(slots[0], slots[1]):
                self.dots[np.uint64(slot), i] = self.scratch[np.uint64(slot)]
        return 0


class GramBackend:
    """Creates only `GramState`, which is the faster form for a few thousand documents."""

    def __init__(self, gram: np.ndarray, unit: float) -> None:
        self.gram, self.unit, self.squared_norms = gram, unit, gram.diagonal().astype(np.float64)
        #: The additions per pass and cluster.
        self.pass_cost = gram.size // 64 + len(gram)

    def create_state(self, restart_count: int, k: int) -> GramState:
        # A stride of an odd number of cache lines avoids conflict misses between rows.
        dots = allocate_aligned(restart_count * k, pad_width(len(self.gram)) | 8, np.float64)
        return GramState(self.gram, dots)

    def compute_total_dots(self) -> np.ndarray:
        return self.gram.sum(axis=1, dtype=np.int64).astype(np.float64)

    def select_rows(self, indices: np.ndarray) -> "GramBackend":
        return GramBackend(_copy_submatrix(self.gram, indices.astype(np.uint32)), self.unit)


class Costs(NamedTuple):
    """Empirical times in nanoseconds. They affect only the choice of form, and so the run time."""

    gram_move: float
    sparse_move: float
    sparse_pass: float  # Per slot.

    @classmethod
    def estimate(cls, n: float, nonzeros: float) -> "Costs":
        # A larger Gram matrix does not fit in the CPU cache.
        return cls((0.4 if n < 2000 else 0.7) * n, 6 * nonzeros / n, 0.3 * nonzeros + 2 * n)

    def favour_gram_start(self, n: float, k: float) -> bool:
        """Return whether to assign the documents in `GramState`, and save the first sparse passes."""
        return n * (0.6 * self.gram_move - self.sparse_move) < 4 * k * self.sparse_pass


class SparseBackend:
    """Creates `SparseState`. With `gram`, it switches to `GramState` wherever that is faster."""

    def __init__(self, rows: sparse.csr_array, unit: float, gram: GramBackend | None = None) -> None:
        self.rows, self.unit, self.gram, self.pass_cost = rows, unit, gram, rows.nnz
        self.squared_norms = np.add.reduceat(np.square(rows.data, dtype=np.float64), rows.indptr[:-1])
        self._costs, self._csr_arrays = Costs.estimate(rows.shape[0], rows.nnz), get_csr_arrays(rows)

    def create_state(self, restart_count: int, k: int) -> GramState | SparseState:
        if self.gram and self._costs.favour_gram_start(self.rows.shape[0], k):
            return self.gram.create_state(restart_count, k)
        width = pad_width(restart_count * k)
        sums, dots = (
            allocate_aligned(self.rows.shape[1], width, np.int32),
            np.empty((restart_count * k, BLOCK_SIZE + 8)),
        )
        return SparseState(self._csr_arrays, sums, dots, np.empty(width))

    def get_switch_threshold(self, state: DotProductState) -> int:
        """Return the number of moves per pass below which `convert_state` pays; 0 if it never does."""
        if not self.gram or isinstance(state, GramState):
            return 0
        return int(self._costs.sparse_pass * state.sums.shape[1] / self._costs.gram_move)

    def convert_state(self, state: SparseState) -> GramState:
        assert self.gram
        converted = self.gram.create_state(1, len(state.dots))
        _fill_dots(state, converted.dots)
        return converted

    def compute_total_dots(self) -> np.ndarray:
        return self.rows @ self.rows.sum(axis=0, dtype=np.float64)

    def select_rows(self, indices: np.ndarray) -> "TermBackend":
        gram, n = self.gram and self.gram.select_rows(indices), len(indices)
        if gram and Costs.estimate(n, self.rows.nnz * n / self.rows.shape[0]).favour_gram_start(n, 2):
            return gram
        return SparseBackend(drop_unused_columns(self.rows[indices]), self.unit, gram)


TermBackend = GramBackend | SparseBackend


@kernel
def _fill_dots(state: SparseState, dots: np.ndarray) -> None:
    for row in range(len(state.rows.starts) - 1):
        state.compute_dots(row, state.scratch)
        for slot in range(len(dots)):
            dots[slot, row] = state.scratch[slot]


@kernel
def _copy_submatrix(gram: np.ndarray, indices: np.ndarray) -> np.ndarray:
    submatrix = np.empty((len(indices), len(indices)), gram.dtype)
    for i in range(len(indices)):
        row = gram[indices[i]]
        for j in range(len(indices)):
            submatrix[i, j] = row[indices[j]]
    return submatrix
