"""Parse the rows of a large table a block at a time, on threads, straight into one array."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from markerscope import limits
from markerscope.design import headings
from markerscope.errors import InputError
from markerscope.reading.tables.delimited import Row, Text, TextTable
from markerscope.reading.tables.numerals import Decimal, parse_numbers
from markerscope.records import Flags, Floats
from markerscope.tasks import thread_count

# The parser pays for each column of each block, so wide tables take larger blocks.
_BLOCK_BYTES_PER_COLUMN = 1 << 12
_BLOCK_BYTES = (1 << 19, 1 << 24)
_MOST_THREADS = 4
# It also pays for each spelling in each column. Rarer ones take the slow way.
_USUAL_MISSING = ["", "NA", "null", "?"]


class WordAmongNumbers(InputError):
    """A column that was taken for values holds text."""


@dataclass(frozen=True)
class Columns:
    """The positions of a table's values and of its text. Other columns are ignored."""

    numeric: list[int]
    textual: list[int]
    decimal: Decimal


@dataclass(frozen=True, eq=False)
class Body:
    values: Floats  # value columns x rows
    text: np.ndarray  # text columns x rows
    worded: dict[int, list[str]]  # by row: the value cells of rows that hold words, not numbers


@dataclass(frozen=True)
class _Block:
    text: Text
    first_row: int
    lines: int


def read_body(table: TextTable, columns: Columns) -> Body:
    """Read every row. The arrays have room for a row per line, and are blank where none came."""
    blocks = list(_blocks(table))
    lines = sum(block.lines for block in blocks)
    values = np.empty((len(columns.numeric), lines))
    text = np.full((len(columns.textual), lines), "", dtype=object)

    def parse(block: _Block) -> dict[int, list[str]]:
        part = _plain_rows(table, block, columns) or _any_rows(table, block, columns)
        start, stop = block.first_row, block.first_row + part.values.shape[1]
        values[:, start:stop], values[:, stop : start + block.lines] = part.values, np.nan
        text[:, start:stop] = part.text
        return {start + row: cells for row, cells in part.worded.items()}

    # Not `run_tasks`: the blocks write into one array, so they cannot go to a cluster.
    pool = ThreadPoolExecutor(min(thread_count(), _MOST_THREADS))
    try:
        worded = {row: cells for part in pool.map(parse, blocks) for row, cells in part.items()}
    finally:
        pool.shutdown(cancel_futures=True)
    pa.default_memory_pool().release_unused()
    return Body(values, text, worded)


def _blocks(table: TextTable) -> Iterator[_Block]:
    body, width = table.body, len(table.header)
    size = int(np.clip(width * _BLOCK_BYTES_PER_COLUMN, *_BLOCK_BYTES))
    start, row = body.start, 0
    while start < body.end:
        end = _block_end(body, start, size)
        lines = _count(body.data, b"\n", start, end - 1) + 1
        limits.CELLS.check((row + lines) * (width - 1), f"'{body.name}'")
        yield _Block(body.between(start, end), row, lines)
        start, row = end, row + lines


def _block_end(body: Text, start: int, size: int) -> int:
    """The end of a line. If that may be inside a quoted cell, of the line that closes the quote."""
    data, quote = body.data, b'"'
    end = data.find(b"\n", start + size, body.end) + 1 or body.end
    if data.find(quote, start, end) < 0 or _count(data, quote, start, end) % 2 == 0:
        return end
    closing = data.find(quote, end, min(end + size, body.end))
    return end if closing < 0 else data.find(b"\n", closing, body.end) + 1 or body.end


def _count(data: bytes, byte: bytes, start: int, end: int) -> int:
    """Several times faster than `bytes.count`."""
    return int(np.count_nonzero(np.frombuffer(data, np.uint8, end - start, start) == ord(byte)))


def _plain_rows(table: TextTable, block: _Block, columns: Columns) -> Body | None:
    """The fast way, for a block with nothing among its values but plain numbers and missing."""
    words = len(columns.textual)
    types = dict.fromkeys(columns.textual, pa.string())
    types |= dict.fromkeys(columns.numeric, pa.float64())
    if (batch := _parsed(table, block, types, columns.decimal)) is None:
        return None
    numbers = batch.select(range(words, batch.num_columns))
    values = numbers.to_tensor(null_to_nan=True, row_major=False).to_numpy().T
    text = np.array([_trimmed(batch.column(j)) for j in range(words)], dtype=object)
    return Body(values, text.reshape(words, block.lines), {})


def _parsed(
    table: TextTable, block: _Block, types: dict[int, pa.DataType], decimal: Decimal = "."
) -> pa.RecordBatch | None:
    """These columns of a block, or None unless each line is one full row of these types."""
    text, names = block.text, list(map(str, range(len(table.header))))
    quoted = text.data.find(b'"', text.start, text.end) >= 0
    try:
        parsed = pyarrow.csv.read_csv(
            pa.BufferReader(pa.py_buffer(text.data)[text.start : text.end]),
            pyarrow.csv.ReadOptions(
                column_names=names, use_threads=False, block_size=text.end - text.start + 1
            ),
            pyarrow.csv.ParseOptions(
                delimiter=text.delimiter, quote_char=quoted and '"', ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(
                column_types={names[j]: kind for j, kind in types.items()},
                include_columns=[names[j] for j in types],
                null_values=_USUAL_MISSING,
                decimal_point=decimal,
            ),
        )
    except pa.ArrowInvalid:
        return None
    return parsed.combine_chunks().to_batches()[0] if parsed.num_rows == block.lines else None


def _any_rows(table: TextTable, block: _Block, columns: Columns) -> Body:
    """Take every cell as text, and refuse a word among the numbers with its place."""
    cells = _cells(table, block)
    flat = pa.concat_arrays([cells[j] for j in columns.numeric])
    values, is_text = parse_numbers(flat, columns.decimal)
    values, is_text = values.reshape(-1, len(cells[0])), is_text.reshape(-1, len(cells[0]))
    worded = {}
    for row in np.flatnonzero(is_text.any(axis=0)).tolist():
        worded[row] = list(_trimmed(flat.take(np.arange(row, len(flat), len(cells[0])))))
        if not _is_worded(cells[0][row].as_py(), values[:, row], is_text[:, row]):
            column = int(is_text[:, row].argmax())
            raise WordAmongNumbers(
                f"{block.text.place(next(islice(block.text.rows(), row, None)).start)}, column "
                f"'{table.header[columns.numeric[column]]}': '{worded[row][column][:40]}' is not "
                f"a number with '{columns.decimal}' for its decimal mark. Correct it, or leave "
                "the cell empty if the value is missing."
            )
    text = np.array([_trimmed(cells[j]) for j in columns.textual], dtype=object)
    return Body(values, text.reshape(-1, len(cells[0])), worded)


def _cells(table: TextTable, block: _Block) -> list[pa.Array]:
    batch = _parsed(table, block, dict.fromkeys(range(len(table.header)), pa.string()))
    if batch is not None:
        return list(batch.columns)
    rows = [_full_row(table, row) for row in block.text.rows()]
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


def _is_worded(name: str, values: Floats, is_text: Flags) -> bool:
    return name in headings.ABOUT_SAMPLES or bool(is_text.sum() > 1 and np.isnan(values).all())


def _trimmed(cells: pa.Array) -> np.ndarray:
    trimmed = pc.utf8_trim(pc.utf8_trim_whitespace(cells), '"')
    return np.asarray(trimmed.to_numpy(zero_copy_only=False))
