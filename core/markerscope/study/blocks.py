"""Parse the rows of a large table a block at a time, on threads, straight into one array."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from markerscope import limits
from markerscope.errors import InputError
from markerscope.records import Flags, Floats
from markerscope.study import headings
from markerscope.study.delimited import Row, Text, TextTable
from markerscope.study.numerals import Decimal, parse_numbers

# The parser pays for each column of each block, so wide tables take larger blocks.
_BLOCK_BYTES_PER_COLUMN = 1 << 13
_BLOCK_BYTES = (1 << 19, 1 << 24)
_MOST_THREADS = 4


@dataclass(frozen=True, eq=False)
class Body:
    values: Floats  # value columns x rows
    text: pd.DataFrame  # rows x text columns, which keep their positions as names
    worded: dict[int, list[str]]  # by row: the value cells of rows that hold words, not numbers


@dataclass(frozen=True)
class _Block:
    text: Text
    first_row: int
    lines: int


def read_body(table: TextTable, numeric: list[int], textual: list[int], decimal: Decimal) -> Body:
    """Read the columns at these positions. Each line gets a row, which is blank if it has none."""
    blocks = list(_blocks(table))
    lines = sum(block.lines for block in blocks)
    values = np.empty((len(numeric), lines))

    def parse(block: _Block) -> Body:
        columns = _columns(table, block)
        numbers, worded = _numbers(table, block, columns, numeric, decimal)
        share = values[:, block.first_row : block.first_row + block.lines]
        share[:, : numbers.shape[1]] = numbers
        share[:, numbers.shape[1] :] = np.nan
        text = pd.DataFrame({j: _trimmed(columns[j]) for j in textual})
        return Body(share, text.reindex(range(block.lines), fill_value=""), worded)

    # Not `run_tasks`: the blocks write into one array, so they cannot go to a cluster.
    pool = ThreadPoolExecutor(min(pa.cpu_count(), _MOST_THREADS))
    try:
        parts = list(pool.map(parse, blocks))
    finally:
        pool.shutdown(cancel_futures=True)
    text = pd.concat([part.text for part in parts], ignore_index=True)
    return Body(values, text, {row: cells for part in parts for row, cells in part.worded.items()})


def _blocks(table: TextTable) -> Iterator[_Block]:
    body, width = table.body, len(table.header)
    data, quote = body.data, body.quote.encode()
    size = int(np.clip(width * _BLOCK_BYTES_PER_COLUMN, *_BLOCK_BYTES))
    start, row = body.start, 0
    while start < body.end:
        end = data.find(b"\n", start + size, body.end) + 1 or body.end
        if data.find(quote, start, end) >= 0 and data.count(quote, start, end) % 2:
            # The cut may be inside a quoted cell: move it past the line that closes the quote.
            closing = data.find(quote, end, min(end + size, body.end))
            end = end if closing < 0 else data.find(b"\n", closing, body.end) + 1 or body.end
        lines = (
            int(np.count_nonzero(np.frombuffer(data, np.uint8, end - start - 1, start) == 10)) + 1
        )
        limits.CELLS.check((row + lines) * (width - 1), f"'{body.name}'")
        yield _Block(body.between(start, end), row, lines)
        start, row = end, row + lines


def _columns(table: TextTable, block: _Block) -> list[pa.Array]:
    """The block's cells by column: by Arrow where each line is one full row, else row by row."""
    text, names = block.text, [str(j) for j in range(len(table.header))]
    with suppress(pa.ArrowInvalid):
        parsed = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(text.data)[text.start : text.end]),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=text.end - text.start + 1
            ),
            pyarrow.csv.ParseOptions(
                delimiter=text.delimiter, quote_char=text.quote, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.string()), check_utf8=False
            ),
        )
        if parsed.num_rows == block.lines:
            return list(parsed.combine_chunks().to_batches()[0].columns)
    rows = [_full_row(table, row) for row in text.rows()]
    return [pa.array(column, pa.string()) for column in zip(*rows, strict=True)]


def _full_row(table: TextTable, row: Row) -> list[str]:
    width = len(table.header)
    table.check_quotes(row)
    if len(row.cells) == width:
        return row.cells
    if row.is_comment or not row.filled:
        return [""] * width
    is_remark = len(row.cells) == 1 and table.body.data[row.end - 1 : row.end] == b"\n"
    if not is_remark and (any(row.cells[width:]) or any(table.header[len(row.cells) :])):
        raise table.wrong_width(row)
    return (row.cells + [""] * width)[:width]


def _numbers(
    table: TextTable, block: _Block, columns: list[pa.Array], numeric: list[int], decimal: Decimal
) -> tuple[Floats, dict[int, list[str]]]:
    """The block's numbers, and the cells of its rows of words. Any other word is refused."""
    cells = pa.concat_arrays([columns[j] for j in numeric])
    values, is_text = (part.reshape(len(numeric), -1) for part in parse_numbers(cells, decimal))
    worded = {}
    for row in np.flatnonzero(is_text.any(axis=0)).tolist():
        words = _trimmed(cells.take(np.arange(len(numeric)) * values.shape[1] + row))
        if not _is_worded(columns[0][row].as_py(), values[:, row], is_text[:, row]):
            column = int(is_text[:, row].argmax())
            raise InputError(
                f"{block.text.place(next(islice(block.text.rows(), row, None)).start)}, column "
                f"'{table.header[numeric[column]]}': '{words[column][:40]}' is not a number with "
                f"'{decimal}' for its decimal mark. Correct it, or leave it empty if it is missing."
            )
        worded[block.first_row + row] = list(words)
    return values, worded


def _is_worded(name: str, values: Floats, is_text: Flags) -> bool:
    return name in headings.ABOUT_SAMPLES or (is_text.sum() > 1 and bool(np.isnan(values).all()))


def _trimmed(cells: pa.Array) -> np.ndarray:
    trimmed = pc.utf8_trim(pc.utf8_trim_whitespace(cells), '"')
    return np.asarray(trimmed.to_numpy(zero_copy_only=False))
