"""Holds a block of records field by field, so that a loop over them compiles to SIMD instructions.

All fields are words of 32 bits. The records are copied in and out eight at a time.
"""

from collections.abc import Callable, Sequence
from typing import Any

import numba
import numpy as np
from llvmlite import ir
from numba.extending import intrinsic
from numpy.typing import NDArray

from ..kernel import Integers, inlined_kernel

BLOCK = 64  # records
COPIED = 16  # the first so many words of a record

Words = NDArray[np.uint32]

_SIDE = 8  # of the square of words that is transposed


def record_reader(fields: Sequence[tuple[str, str]]) -> Callable[[Words, Any], Any]:
    """In a kernel, the result takes the columns and the place of a record's first word.

    What it returns is used like a record of an array, and writes through to the columns.
    """
    names, formats = zip(*fields, strict=True)
    offsets = [4 * BLOCK * at for at in range(len(fields))]
    record = numba.from_dtype(np.dtype({"names": names, "formats": formats, "offsets": offsets}))

    def record_at(_: Any, words: Any, start: Any) -> Any:
        def emit(context: Any, builder: Any, __: Any, arguments: Any) -> Any:
            data = context.make_array(words)(context, builder, arguments[0]).data
            address = builder.gep(data, [arguments[1]], inbounds=True)
            return builder.bitcast(address, context.get_value_type(record))

        return record(words, numba.uint64), emit

    reader: Callable[[Words, Any], Any] = intrinsic(record_at)
    return reader


@intrinsic
def _transpose(_: Any, source: Any, sources: Any, target: Any, targets: Any) -> Any:
    """Takes two arrays of words, each with the places at which its eight rows begin."""
    row_type = ir.VectorType(ir.IntType(32), _SIDE)

    def emit(context: Any, builder: Any, __: Any, arguments: Any) -> None:
        def addresses(kind: Any, array: Any, starts: Any) -> list[Any]:
            data = context.make_array(kind)(context, builder, array).data
            words = (builder.gep(data, [builder.extract_value(starts, n)]) for n in range(_SIDE))
            return [builder.bitcast(each, row_type.as_pointer()) for each in words]

        def mixed(row: int, step: int) -> Any:
            """Swaps the squares of `step` words that lie off the diagonal."""
            lanes = [n & ~step | row & step | (_SIDE if n & step else 0) for n in range(_SIDE)]
            return builder.shuffle_vector(rows[row & ~step], rows[row | step], row_type(lanes))

        rows = [builder.load(each, align=4) for each in addresses(source, *arguments[:2])]
        for step in (4, 2, 1):
            rows = [mixed(row, step) for row in range(_SIDE)]
        for row, address in zip(rows, addresses(target, *arguments[2:]), strict=True):
            builder.store(row, address, align=4)

    return numba.void(source, sources, target, targets), emit


@inlined_kernel
def copy_block(records: Words, starts: Integers, columns: Words, is_back: bool) -> None:
    """Copies records to the columns, or back. `starts` are the places of their first words."""
    whole = len(starts) // _SIDE * _SIDE
    for first in range(0, whole, _SIDE):
        for word in range(0, COPIED, _SIDE):
            in_records = _eight_of(starts[first:], word)
            in_columns = _eight_from(word * BLOCK + first)
            if is_back:
                _transpose(columns, in_columns, records, in_records)
            else:
                _transpose(records, in_records, columns, in_columns)
    for at in range(whole, len(starts)):
        for word in range(COPIED):
            in_record, in_column = np.uint64(starts[at] + word), np.uint64(word * BLOCK + at)
            if is_back:
                records[in_record] = columns[in_column]
            else:
                columns[in_column] = records[in_record]


@inlined_kernel
def _eight_of(starts: Integers, word: int) -> tuple[int, ...]:
    low = starts[0] + word, starts[1] + word, starts[2] + word, starts[3] + word
    return (*low, starts[4] + word, starts[5] + word, starts[6] + word, starts[7] + word)


@inlined_kernel
def _eight_from(start: int) -> tuple[int, ...]:
    low = start, start + BLOCK, start + 2 * BLOCK, start + 3 * BLOCK
    return (*low, start + 4 * BLOCK, start + 5 * BLOCK, start + 6 * BLOCK, start + 7 * BLOCK)
