"""Loops over pairs of documents."""

import numpy as np

from textclust.algorithms.jit import inner_kernel, kernel
from textclust.algorithms.kernels.csr import CsrArrays, add_scaled
from textclust.algorithms.kernels.simd import combine_rows

BLOCK_SIZE = 32


@kernel
def accumulate_block_products(matrix: CsrArrays, by_term: CsrArrays, start: int) -> np.ndarray:
    """Multiply a block of rows by all later rows, through each term's list of documents."""
    (starts, terms, values), (term_starts, documents, term_values) = matrix, by_term
    n, offset = len(starts) - 1, np.uint64(start)
    block = np.zeros((min(BLOCK_SIZE, n - start), n - start), values.dtype)
    # The position, in each term's list, of the first document of the block.
    positions = np.zeros(len(term_starts) - 1, np.uint64)
    for i in range(len(block)):
        products = block[i]
        for entry in range(starts[start + i], starts[start + i + 1]):
            term, weight, stop = terms[entry], values[entry], term_starts[terms[entry] + 1]
            if positions[term] == 0:
                positions[term] = term_starts[term] + np.uint64(
                    np.searchsorted(documents[term_starts[term] : stop], start)
                )
            add_scaled(
                products,
                documents[positions[term] : stop],
                term_values[positions[term] : stop],
                weight,
                offset,
            )
    return block


@kernel
def compute_block_products(
    matrix: CsrArrays, start: int, table_rows: np.ndarray, table: np.ndarray
) -> np.ndarray:
    """Scatter a block of rows into `table`, one table row per term, and multiply it by all later rows."""
    starts, terms, values = matrix
    n = len(starts) - 1
    block, used_count = np.empty((min(BLOCK_SIZE, n - start), n - start)), 0
    for i in range(len(block)):
        for entry in range(starts[start + i], starts[start + i + 1]):
            if table_rows[terms[entry]] == 0:
                used_count += 1
                table_rows[terms[entry]] = used_count
            table[table_rows[terms[entry]], i] = values[entry]
    rows, weights = np.empty(used_count + 1, np.uint32), np.empty(used_count + 1)
    products = np.empty((8, BLOCK_SIZE))
    for first in range(0, n - start, 8):
        count = min(8, n - start - first)
        for j in range(count):
            shared_count = np.uint64(0)
            for entry in range(starts[start + first + j], starts[start + first + j + 1]):
                index = table_rows[terms[entry]]
                rows[shared_count], weights[shared_count] = index, values[entry]
                shared_count += np.uint64(index > 0)
            combine_rows(products[j], table, rows[:shared_count], weights, 0, BLOCK_SIZE)
        for i in range(len(block)):
            for j in range(count):
                block[i, first + j] = products[j, i]
    return block


@kernel
def update_neighbours(
    block: np.ndarray, start: int, neighbours: np.ndarray, similarities: np.ndarray, thresholds: np.ndarray
) -> None:
    for row in range(len(block)):
        for column in range(row + 1, block.shape[1]):
            i, j, similarity = start + row, start + column, block[row, column]
            if similarity > thresholds[i]:
                thresholds[i] = _insert_neighbour(neighbours[i], similarities[i], j, similarity)
            if similarity > thresholds[j]:
                thresholds[j] = _insert_neighbour(neighbours[j], similarities[j], i, similarity)


@inner_kernel
def _insert_neighbour(
    neighbours: np.ndarray, similarities: np.ndarray, neighbour: int, similarity: float
) -> float:
    """Insert into a sorted list of fixed length, and return its new minimum similarity."""
    index = len(neighbours) - 1
    while index > 0 and similarities[index - 1] < similarity:
        neighbours[index], similarities[index] = neighbours[index - 1], similarities[index - 1]
        index -= 1
    neighbours[index], similarities[index] = neighbour, similarity
    return similarities[-1]


@kernel
def copy_distances(block: np.ndarray, distances: np.ndarray) -> int:
    """Write 1 - cosine for the entries above the diagonal of `block`, and return their count."""
    offset = 0
    for i in range(len(block)):
        cosines, row = block[i, i + 1 :], distances[offset:]
        for j in range(len(cosines)):
            row[j] = 1 - min(cosines[j], 1.0)
        offset += len(cosines)
    return offset
