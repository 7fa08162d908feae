"""Find the table in delimited text: its delimiter, its header and where its rows lie."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice, takewhile

from markerscope.design import headings
from markerscope.errors import InputError
from markerscope.reading.tables.numerals import are_numbers

_COMMENT = ("#", "!", "%", "//")
_COMMENTS = re.compile(rb"(?:(?!#NAME|#CLASS)[#!^].*\n|\s*\n)*(?=[#!^].*\n)")
_PREVIEW_ROWS = 100
_PREVIEW_BYTES = 1 << 16
_FEWEST_PREVIEWED = 12


@dataclass(frozen=True)
class Row:
    cells: list[str]
    start: int
    end: int

    @property
    def filled(self) -> int:
        return len(self.cells) - self.cells.count("")

    @property
    def is_comment(self) -> bool:
        return bool(self.cells) and self.cells[0].startswith(_COMMENT)


@dataclass(frozen=True)
class Text:
    """A stretch of a UTF-8 file. Offsets stay those of the file, so messages can name its lines."""

    name: str
    data: bytes = field(repr=False)
    start: int
    end: int
    delimiter: str = "\t"

    def place(self, offset: int) -> str:
        line = self.data.count(b"\n", 0, offset) + 1
        return f"'{self.name}', line {line:,}"

    def rows(self) -> Iterator[Row]:
        """Each row with its cells trimmed, blank rows too."""
        stream = io.BytesIO(self.data)
        start = stream.seek(self.start)
        lines = (stream.readline().decode() for _ in iter(lambda: stream.tell() < self.end, False))
        reader = csv.reader(lines, delimiter=self.delimiter, skipinitialspace=True)
        try:
            for cells in reader:
                yield Row(list(map(str.strip, cells)), start, stream.tell())
                start = stream.tell()
        except csv.Error:
            raise InputError(
                f"{self.place(start)}, has a cell that never ends. Look for an unclosed quote."
            ) from None

    def preview(self) -> list[Row]:
        """The first rows that are not blank, fewer of them where they are long."""
        rows = enumerate(islice((row for row in self.rows() if row.filled), _PREVIEW_ROWS))
        limit = self.start + _PREVIEW_BYTES
        wanted = takewhile(lambda pair: pair[0] < _FEWEST_PREVIEWED or pair[1].end < limit, rows)
        return [row for _, row in wanted]

    def between(self, start: int, end: int | None = None) -> Text:
        return Text(self.name, self.data, start, end or self.end, self.delimiter)


@dataclass(frozen=True)
class TextTable:
    header: list[str]  # as wide as the rows; "" for a column with no heading
    body: Text
    above: tuple[Row, ...] = ()  # title, comment and label rows before the header
    header_start: int = 0

    def check_quotes(self, row: Row) -> None:
        """Refuse a row in which a stray quote has swallowed the rows after it."""
        fewest = max(1, len(self.header) - 1)
        if any("\n" in cell and cell.count(self.body.delimiter) >= fewest for cell in row.cells):
            raise InputError(f"{self.body.place(row.start)}, opens a quote and does not close it.")

    def wrong_width(self, row: Row) -> InputError:
        cause = "Give each row a cell for each column, and quote cells that hold the delimiter."
        if row.end >= self.body.end and len(row.cells) < len(self.header):
            cause = "The file seems cut short: save or download it again."
        return InputError(
            f"{self.body.place(row.start)}, has {len(row.cells):,} cells where the header has "
            f"{len(self.header):,}. {cause}"
        )


def find_table(data: bytes, name: str, start: int = 0, end: int | None = None) -> TextTable:
    """The table in `data`, past any titles and comments."""
    if comments := _COMMENTS.match(data, start):
        start = comments.end()  # the last comment may be the header
    delimiter = _delimiter(data[start : start + 64 * _PREVIEW_BYTES], name)
    if delimiter == " ":
        data, end = data[:start] + re.sub(rb"(?m)^ +| +$| (?= )", b"", data[start:end]), None
    text = Text(name, data, start, end or len(data), delimiter)
    rows = text.preview()
    position = _header_position(rows, name)
    header, below = rows[position], [row for row in rows[position + 1 :] if not row.is_comment]
    cells = _aligned(header.cells, below)
    cells[0] = cells[0].lstrip("# ")
    return TextTable(cells, text.between(header.end), tuple(rows[:position]), header.start)


def _delimiter(head: bytes, name: str) -> str:
    if re.match(rb"(?i)\s*<(!doctype|html|\?xml)|\s*[{\[]\s*[\"{\[]", head):
        raise InputError(
            f"'{name}' is a web page or a document, not a table. Download the data file itself."
        )
    lines = [line for line in head.split(b"\n", _PREVIEW_ROWS)[:_PREVIEW_ROWS] if line.strip()]
    rows = b"\n".join([line for line in lines if line[:1] != b"#"] or lines)
    # A quote opens a cell only at its start: 5" in the middle of one is text.
    lines = re.sub(rb'"(?<![^\t;,| \n]")(?:[^"]|"")*+"', b"", rows).split(b"\n")
    agreeing: dict[str, int] = {}
    for delimiter in "\t;,| ":
        counts = [line.count(delimiter.encode()) for line in lines]
        usual = Counter(counts[len(counts) // 3 :]).most_common(1)[0][0] if counts else 0
        if usual and delimiter in "\t ":
            return max(agreeing, key=agreeing.__getitem__, default=delimiter)
        if usual:
            agreeing[delimiter] = sum(count in (usual, usual - 1) and count > 0 for count in counts)
    if not agreeing:
        raise InputError(
            f"'{name}' has only one column. Separate its columns by tabs, commas or semicolons."
        )
    return max(agreeing, key=agreeing.__getitem__)


def _header_position(rows: list[Row], name: str) -> int:
    """Titles are told from the header by how few of the columns they fill."""
    for position, row in enumerate(rows[:10]):
        if row.filled > 1 and row.cells[0] == "#NAME":  # as NetworkAnalyst has it
            return position
    fills = sorted(row.filled for row in rows if not row.is_comment) or [0]
    enough = max(2, 0.6 * fills[len(fills) * 3 // 4])
    full = [i for i, row in enumerate(rows) if row.filled >= enough and not row.is_comment]
    if not full:
        raise InputError(f"'{name}' holds no table with a header and rows below it.")
    first = rows[full[0]]
    if (
        full[0]
        and first.cells[0] not in headings.NAME
        and _heads(rows[full[0] - 1], rows[full[0] :])
    ):
        return full[0] - 1
    return next((i for i in full[:10] if _is_plainly_header(rows[i], first)), full[0])


def _is_plainly_header(row: Row, first: Row) -> bool:
    corner, *names = row.cells
    named = [name for name in names if name]
    fits = corner in headings.NAME or (not corner and len(set(named)) == len(named))
    return fits and (row is first or not are_numbers(named)[0].any())


def _heads(row: Row, below: list[Row]) -> bool:
    """Whether a comment, or a lone heading as R writes it, is the header of the rows below."""
    first, *others = (other.cells for other in below)
    fits = row.filled >= below[0].filled - (not row.is_comment)
    repeated = any(other[-1:] == first[-1:] for other in others)
    return fits and bool(first[0]) and (repeated or bool(are_numbers(first[-1:])[0][0]))


def _aligned(header: list[str], below: list[Row]) -> list[str]:
    """The header at the width of the rows. R leaves out the heading of the row names."""
    if not below:
        return list(header)
    width = Counter(len(row.cells) for row in below if row.filled > 1).most_common(1)
    usual = width[0][0] if width else len(header)
    last_is_used = any(row.cells[-1] for row in below if len(row.cells) == usual)
    if usual == len(header) + 1 and last_is_used and header[0] and header[0] not in headings.NAME:
        return ["", *header]
    while len(header) > usual and not header[-1]:
        header = header[:-1]
    return header + [""] * (usual - len(header))
