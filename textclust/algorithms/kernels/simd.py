"""A weighted sum of a table's rows, accumulated in SIMD registers: the inner loop of most kernels.

numba would accumulate in memory, which is several times slower for short rows. Each SIMD lane adds in
row order, so the result is the same on every processor.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import extending, types
from numba.core import cgutils

from textclust.algorithms.jit import inner_kernel

# Typed as Any, because callers omit an intrinsic's first argument, the typing context.
intrinsic: Any = extending.intrinsic
_PREFETCH_DISTANCE = 12


def pad_width(width: int) -> int:
    """Round `width` up to a multiple of 8, as `combine_rows` requires."""
    return -(-width // 8) * 8


def allocate_aligned(rows: int, columns: int, dtype: type) -> np.ndarray:
    """Return zeros that start on a cache line, so that no vector load spans two lines."""
    buffer: np.ndarray = np.zeros(rows * columns + 16, dtype)
    offset = -buffer.__array_interface__["data"][0] % 64 // buffer.itemsize
    return buffer[offset : offset + rows * columns].reshape(rows, columns)


def _generate_prefetch(builder: Any, data: Any, index: Any) -> None:
    address = builder.bitcast(builder.gep(data, [index]), cgutils.voidptr_t)
    function_type = ir.FunctionType(ir.VoidType(), [cgutils.voidptr_t, *[cgutils.int32_t] * 3])
    function = cgutils.get_or_insert_function(builder.module, function_type, "llvm.prefetch.p0")
    builder.call(function, [address, *map(cgutils.int32_t, (0, 3, 1))])


def _build_combiner(*lane_counts: int) -> Any:
    """Build `out[column:] = weights @ table[rows, column:]` for `sum(lane_counts)` columns."""

    def generate_ir(context: Any, builder: Any, signature: Any, values: Any) -> None:
        arrays = zip(signature.args[:4], values[:4], strict=True)
        out, table, rows, weights = (context.make_array(type_)(context, builder, v) for type_, v in arrays)
        out_type, table_type = (context.get_value_type(type_.dtype) for type_ in signature.args[:2])
        is_integer, width = out_type != table_type, builder.extract_value(table.shape, 1)
        # Processors multiply the low halves of 64-bit lanes, so even and odd columns have separate sums.
        lane_type = ir.IntType(64) if is_integer else out_type
        sum_types = [ir.VectorType(lane_type, lanes // (1 + is_integer)) for lanes in lane_counts]
        totals = [
            [cgutils.alloca_once_value(builder, sum_type(None)) for _ in range(1 + is_integer)]
            for sum_type in sum_types
        ]

        def get_address(row: Any, part: int, vector_type: Any) -> Any:
            first = builder.gep(row, [width.type(sum(lane_counts[:part]))])
            return builder.bitcast(first, vector_type.as_pointer())

        def shuffle(first: Any, second: Any, indices: list[int]) -> Any:
            return builder.shuffle_vector(
                first, second, ir.VectorType(cgutils.int32_t, len(indices))(indices)
            )

        def get_row(index: Any) -> Any:
            row_index = builder.zext(builder.load(builder.gep(rows.data, [index])), width.type)
            return builder.gep(table.data, [builder.add(builder.mul(row_index, width), values[4])])

        with cgutils.for_range(builder, rows.nitems) as loop:
            row = get_row(loop.index)
            if is_integer:  # The sums of a large vocabulary do not fit in the CPU cache.
                ahead = builder.add(loop.index, width.type(_PREFETCH_DISTANCE))
                next_row = get_row(
                    builder.select(builder.icmp_signed("<", ahead, rows.nitems), ahead, loop.index)
                )
                for column in range(7, sum(lane_counts) + 8, 16):
                    _generate_prefetch(builder, next_row, width.type(min(column, sum(lane_counts) - 1)))
            weight = builder.load(builder.gep(weights.data, [loop.index]))
            weight = builder.sext(weight, lane_type) if is_integer else weight
            add, multiply = (builder.add, builder.mul) if is_integer else (builder.fadd, builder.fmul)
            for part, sum_type in enumerate(sum_types):
                halves = [builder.load(get_address(row, part, sum_type), align=4)]
                if is_integer:
                    shift = sum_type([32] * sum_type.count)
                    halves = [
                        builder.ashr(half, shift) for half in (builder.shl(halves[0], shift), halves[0])
                    ]
                broadcast = builder.insert_element(sum_type(None), weight, cgutils.int32_t(0))
                broadcast = shuffle(broadcast, broadcast, [0] * sum_type.count)
                for total, half in zip(totals[part], halves, strict=True):
                    builder.store(add(builder.load(total), multiply(broadcast, half)), total)
        for part, lanes in enumerate(lane_counts):
            result_type, (result, *odd) = ir.VectorType(out_type, lanes), map(builder.load, totals[part])
            if is_integer:
                interleaved = shuffle(result, odd[0], [i // 2 + i % 2 * lanes // 2 for i in range(lanes)])
                result = builder.sitofp(interleaved, result_type)
            builder.store(result, get_address(builder.gep(out.data, [values[4]]), part, result_type), align=4)

    @intrinsic
    def combine(_: Any, out: Any, table: Any, rows: Any, weights: Any, column: Any) -> Any:
        if all(array.layout == "C" for array in (out, table, rows, weights)):
            return types.void(out, table, rows, weights, types.intp), generate_ir
        return None

    return combine


# LLVM generates efficient code for a vector only if its length is a power of two.
_combine_8 = _build_combiner(8)
_combine_16 = _build_combiner(16)
_combine_24 = _build_combiner(16, 8)
_combine_32 = _build_combiner(32)


@inner_kernel
def combine_rows(
    out: np.ndarray, table: np.ndarray, rows: np.ndarray, weights: np.ndarray, start: int, stop: int
) -> None:
    """Set `out[start:stop] = weights @ table[rows, start:stop]`. The width is rounded up by `pad_width`."""
    while stop - start > 24:
        _combine_32(out, table, rows, weights, start)
        start += 32
    if stop - start > 16:
        _combine_24(out, table, rows, weights, start)
    elif stop - start > 8:
        _combine_16(out, table, rows, weights, start)
    elif stop > start:
        _combine_8(out, table, rows, weights, start)


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Load `array[index]` into the CPU cache. An index out of bounds is ignored."""

    def generate_ir(context: Any, builder: Any, signature: Any, values: Any) -> None:
        _generate_prefetch(
            builder, context.make_array(signature.args[0])(context, builder, values[0]).data, values[1]
        )

    return types.void(array, types.intp), generate_ir
