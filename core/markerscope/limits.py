"""The largest input that is accepted. A host lowers a limit with its environment variable."""

import math
import os
from dataclasses import dataclass

from markerscope.configuration import is_shared
from markerscope.errors import InputError


@dataclass(frozen=True)
class Limit:
    variable: str
    default: int
    unit: str
    remedy: str
    shared: int | None = None  # about what fits in Streamlit Community Cloud beside other visitors

    @property
    def value(self) -> int:
        default = self.shared if self.shared and is_shared() else self.default
        setting = os.environ.get(self.variable) or str(default)
        try:
            return int(float(setting))
        except ValueError, OverflowError:
            raise InputError(f"{self.variable} is '{setting}'. Set it to a number.") from None

    def check(self, amount: int, what: str) -> None:
        """Refuse `what`, such as a file's quoted name, if its `amount` is past the limit."""
        if amount <= self.value:
            return
        remedy = self.remedy
        if self.value < self.default and amount <= self.default:
            remedy = "Run Markerscope locally, on your own computer, where the limit is higher."
        raise InputError(
            f"{what} has {amount:,} {self.unit} or more, and the limit here is {self.value:,} "
            f"({self.variable}). {remedy}"
        )


BYTES = Limit(
    "MARKERSCOPE_MAX_BYTES",
    4_000_000_000,
    "bytes",
    "Save it as Parquet, or with fewer digits.",
    shared=200_000_000,
)
CELLS = Limit(
    "MARKERSCOPE_MAX_CELLS", 300_000_000, "cells", "Keep fewer genes or samples.", shared=12_000_000
)
CLASSES = Limit("MARKERSCOPE_MAX_CLASSES", 100, "classes", "Merge classes, or pick a few.")
GENE_SETS = Limit(
    "MARKERSCOPE_MAX_GENE_SETS", 200_000, "gene sets", "Split the collection.", shared=40_000
)
DOWNLOAD_BYTES = Limit(
    "MARKERSCOPE_MAX_DOWNLOAD_BYTES", 1_000_000_000, "bytes", "Raise it.", shared=150_000_000
)
DOWNLOAD_SECONDS = Limit(
    "MARKERSCOPE_MAX_DOWNLOAD_SECONDS", 1800, "seconds", "Raise it, or try later.", shared=300
)
CACHE_BYTES = Limit("MARKERSCOPE_MAX_CACHE_BYTES", 2_000_000_000, "bytes", "", shared=500_000_000)


def upload_megabytes() -> int:
    return math.ceil(BYTES.value / 2**20)


def check_text_cells(cells: int, what: str) -> None:
    """The cells of a workbook or a table of text take ten times the memory of numbers."""
    CELLS.check(cells, what)
    if cells > 100_000:
        CELLS.check(10 * cells, f"{what}, each of whose cells counts as ten,")
