"""Give a table one header row, where it has none or two."""

import re
from dataclasses import replace
from itertools import accumulate, groupby

from markerscope.design import headings
from markerscope.errors import InputError, listed
from markerscope.knowledge.genes import identify_genes
from markerscope.reading.layouts import COMPANIONS, QUANTITIES, STAR
from markerscope.reading.options import ReadingOptions
from markerscope.reading.samples.names import share_named
from markerscope.reading.tables.delimited import Row, TextTable
from markerscope.reading.tables.numerals import are_numbers

_HTSEQ_TALLY = re.compile(rb'\n"?(__)?(no_feature|alignment_not_unique)\b')
_HEADING_WORD = re.compile(
    r"(?i)(gene|probe|feature|sample|patient|subject|name|symbol|protein|ensembl)(?![-_:]?\d)|id$"
)
_MOST_NOTES = 4
_QUANTITY = re.compile("|".join([*QUANTITIES, COMPANIONS]), re.IGNORECASE)


def lacks_header(table: TextTable, options: ReadingOptions) -> bool:
    """Samples can have numbers for names, but not with repeats, or beside a gene's name."""
    corner, *names = table.header[: max(1, _used_width(table.header))]
    is_number, is_text = are_numbers(names[:200])
    if not corner or corner in headings.NAME or not is_number.any():
        return False
    numbers = [name for name, flag in zip(names, is_number, strict=False) if flag]
    if _is_star(table) or (len(names) == 1 and len(numbers) == 1):
        return True
    if len(numbers) > 1 and share_named(numbers, options.sample_names) == 1:
        return False
    if is_text.any():
        is_few = is_text.sum() <= _MOST_NOTES and (len(numbers) == 1 or not is_text[-1])
        return bool(
            is_few and _could_be_gene(corner) and (_htseq_tally(table) or _starts_with_gene(table))
        )
    if not all(map(str.isdigit, numbers)) or len(set(numbers)) < len(numbers):
        return True
    # Samples are numbered in order, or with a fixed number of digits.
    are_numbered = numbers == sorted(numbers, key=int) or len(set(map(len, numbers))) == 1
    is_doubtful = bool(_htseq_tally(table)) or not are_numbered
    return _could_be_gene(corner) and (is_doubtful or _starts_with_gene(table))


def _could_be_gene(corner: str) -> bool:
    return not _HEADING_WORD.search(corner)


def _is_star(table: TextTable) -> bool:
    named = table.header[0].startswith("N_") or "ReadsPerGene" in table.body.name
    return named and _used_width(table.header) == 1 + len(STAR.strands)


def _used_width(cells: list[str]) -> int:
    """Without the empty cells that a spreadsheet leaves at the end."""
    return max((j + 1 for j, cell in enumerate(cells) if cell), default=0)


def _htseq_tally(table: TextTable) -> list[str]:
    """The first of the rows that end HTSeq's files, or no cells."""
    body = table.body
    found = _HTSEQ_TALLY.search(body.data, max(body.start, body.end - 2**16), body.end)
    return next(body.between(found.start() + 1).rows()).cells if found else []


def _starts_with_gene(table: TextTable) -> bool:
    corner, below = table.header[0], [row.cells[0] for row in table.body.preview()]
    shapes = [re.sub(r"\d+", "0", name) for name in (corner, *below)]
    if shapes[0] != corner and shapes.count(shapes[0]) > len(shapes) / 2:
        return True
    return bool(identify_genes([corner, *below]).table["symbol"].iloc[0])


def with_made_header(table: TextTable) -> TextTable:
    """Head the columns of STAR, of HTSeq, or of any file of one sample."""
    width = _used_width(table.header)
    # The tallies have nothing in the columns about the genes, though those can hold numbers.
    tally = _htseq_tally(table)
    cells = (tally if len(tally) == len(table.header) else table.header)[1:width]
    is_note = are_numbers(cells)[1] | [not cell for cell in cells]
    notes = [f"column {j + 2}" if flag else "" for j, flag in enumerate(is_note)]
    if _is_star(table):
        names = list(STAR.strands)
    elif notes.count("") == 1:
        names = [note or "value" for note in notes]
    elif tally:
        names = notes
    else:
        raise InputError(
            f"{table.body.place(table.header_start)}, holds values ({listed(table.header, 3)}) "
            "where the header should be. Add a first row that names the columns."
        )
    start = table.header_start
    header = ["gene", *names, *[""] * (len(table.header) - width)]
    return TextTable(header, table.body.between(start), header_start=start)


def with_one_header(table: TextTable) -> TextTable:
    """Join two header rows: classes over samples, or samples over quantities."""
    if (labelled := _with_class_rows_above(table)) is not table:
        return labelled
    width, above = len(table.header), table.above
    if above and len(above[-1].cells) == width and not above[-1].is_comment:
        joined = _joined(replace(table, above=above[:-1]), above[-1].cells, table.header)
        if joined:
            return joined
    below = next((row for row in table.body.rows() if row.filled), None)
    if below is None or len(below.cells) != width or are_numbers(below.cells[-50:])[0].any():
        return table
    rest = replace(table, body=table.body.between(below.end))
    is_second = not below.cells[0] or below.cells[0] not in headings.ABOUT_SAMPLES
    repeats = len(set(table.header[1:])) < width - 1
    return (is_second and repeats and _joined(rest, table.header, below.cells)) or table


def _with_class_rows_above(table: TextTable) -> TextTable:
    """`#CLASS` and `#CLASS:diet` rows follow the header, and are no comments."""
    is_several = table.body.data.count(b"\n#CLASS", 0, table.body.start + 2**20) > 1
    for row in table.body.rows():
        label = re.fullmatch(r"(?i)#\s*(class)(?::(.+))?", row.cells[0]) if row.cells else None
        if not label or len(row.cells) != len(table.header):
            break
        heading = label[2] if label[2] and is_several else "class"
        cells = [heading, *(cell or "NA" for cell in row.cells[1:])]
        above = (*table.above, replace(row, cells=cells))
        table = replace(table, body=table.body.between(row.end), above=above)
    return table


def _joined(table: TextTable, upper: list[str], lower: list[str]) -> TextTable | None:
    """Empty columns, and those about the genes, belong to no sample wherever they stand."""
    names = [b or a for a, b in zip(upper, lower, strict=True)]
    notes = [j for j, name in enumerate(names) if _is_note(name) and names.count(name) == 1]
    corner = notes[0] if notes and lower.count(lower[0]) > 1 and lower[0] else 0
    aside = {corner, *notes}
    others = [j for j, it in enumerate(names) if it and it not in headings.ABOUT_GENES]
    kept = [corner, *(j for j in others if j not in aside)]
    joined = _spanned(replace(table, above=()), *([it[j] for j in kept] for it in (upper, lower)))
    if joined is None:
        return None

    def in_place(cells: list[str], rest: list[str]) -> list[str]:
        placed = dict(zip(kept, cells, strict=True))
        return [placed.get(j, cell) for j, cell in enumerate(rest)]

    above = [replace(row, cells=in_place(row.cells, [""] * len(names))) for row in joined.above]
    return replace(table, header=in_place(joined.header, names), above=(*table.above, *above))


def _spanned(table: TextTable, upper: list[str], lower: list[str]) -> TextTable | None:
    """A merged cell has its text in its first column only."""
    first = next((j for j in range(1, len(lower)) if upper[j] and not _is_note(upper[j])), 0)
    spans: list[str] = list(accumulate(upper[first:], _cell_or_left))
    names, notes = lower[first:], [b or a for a, b in zip(upper[:first], lower, strict=False)]
    widths = [len(list(run)) for _, run in groupby(spans)]
    if not first or len(widths) < 2 or not all(names):
        return None
    merged = not all(upper[first:])
    title = upper[0] if upper[0] in headings.ABOUT_SAMPLES else "group"
    groups = Row([title, *[""] * (first - 1), *spans], 0, 0)
    if len(set(names)) == len(names):
        is_title = upper[0] and title != upper[0] and upper[0] not in headings.NAME
        if merged and (is_title or widths[0] < 2):
            return None
        return replace(table, header=[*notes, *names], above=(groups,))
    if len(set(spans)) == len(spans):
        is_unit = len(set(names)) == 1
        return replace(table, header=[*notes, *spans]) if is_unit else None
    pairs = [f"{span} {name}" for span, name in zip(spans, names, strict=True)]
    if len(set(pairs)) < len(pairs):
        return None
    if any(map(_QUANTITY.fullmatch, set(names))):
        return replace(table, header=[*notes, *pairs])
    numbered = all(name[-1].isdigit() for name in names)
    second = [] if numbered else [Row(["type", *[""] * (first - 1), *names], 0, 0)]
    return replace(table, header=[*notes, *pairs], above=(groups, *second))


def _cell_or_left(left: str, cell: str) -> str:
    return cell or left


def _is_note(heading: str) -> bool:
    return heading in headings.NAME or heading in headings.DESCRIPTION
