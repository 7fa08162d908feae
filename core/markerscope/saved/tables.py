"""Tables as CSV, as an Excel workbook and as GMT, in which text stays text."""

import io
from collections.abc import Iterable, Mapping

import pandas as pd

# A spreadsheet runs a CSV cell that starts with one of these as a formula.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_SHEET_NAME_LENGTH = 31
_ROWS_MEASURED, _WIDEST_COLUMN = 500, 420  # to set the columns' widths, in pixels


def _defused(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and cell.startswith(_FORMULA_STARTS) else cell


def table_csv(table: pd.DataFrame) -> bytes:
    """UTF-8 with a byte-order mark, without which Excel misreads accents."""
    text: str = table.map(_defused).rename(columns=_defused).to_csv(index=False)
    return text.encode("utf-8-sig")


def gmt(gene_sets: Mapping[str, Iterable[str]], titles: Mapping[str, str]) -> str:
    """A line per set: its name, its title and its genes, between tabs."""
    lines = ([name, titles[name], *genes] for name, genes in gene_sets.items())
    return "".join(
        "\t".join(str(_defused(" ".join(cell.split()))) for cell in line) + "\n" for line in lines
    )


def workbook(tables: Mapping[str, pd.DataFrame]) -> bytes:
    """One sheet per table."""
    import xlsxwriter

    file = io.BytesIO()
    options = {"in_memory": True, "nan_inf_to_errors": True}
    with xlsxwriter.Workbook(file, options) as book:
        heading = book.add_format({"bold": True, "bottom": 1})
        for name, table in tables.items():
            sheet = book.add_worksheet(name[:_SHEET_NAME_LENGTH])
            # Left to itself, `write` turns some text into formulas and links.
            sheet.add_write_handler(str, lambda sheet, *cell: sheet.write_string(*cell))
            sheet.write_row(0, 0, list(table.columns), heading)
            cells = table.astype(object).where(table.notna(), None)
            for row, values in enumerate(cells.itertuples(index=False), start=1):
                sheet.write_row(row, 0, values)
                if row == min(len(table), _ROWS_MEASURED):
                    sheet.autofit(_WIDEST_COLUMN)
            sheet.freeze_panes(1, 0)
    return file.getvalue()


def file_stem(title: str) -> str:
    """`Marker panel` as `marker-panel`."""
    return "-".join("".join(c if c.isalnum() else " " for c in title.lower()).split())
