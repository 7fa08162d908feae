"""A table of numbers with text along its edges, before it is known which way it lies."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from markerscope.errors import listed
from markerscope.preparation.scale import ScaleGuess
from markerscope.reading.layouts import Layout
from markerscope.records import Flags, Floats


@dataclass(frozen=True, eq=False)
class AnnotatedMatrix:
    """Once oriented, `columns` are the samples and `rows` the genes, as most files have them."""

    name: str
    values: Floats  # columns x rows
    columns: pd.DataFrame  # indexed by name, with the text that the file gives about each
    rows: pd.DataFrame  # likewise; the index is named by the file's corner cell
    changes: tuple[str, ...] = ()
    oriented: bool = False
    class_column: str | None = None  # where the format says which it is
    layout: Layout | None = None  # of the tool that wrote it
    stated_scale: ScaleGuess | None = None
    remarks: str = ""  # its titles, and other words that hint at what was measured

    def turned(self) -> AnnotatedMatrix:
        values = np.ascontiguousarray(self.values.T)
        return replace(self, values=values, columns=self.rows, rows=self.columns)

    def noting(self, *changes: str) -> AnnotatedMatrix:
        return replace(self, changes=(*self.changes, *changes))

    def without_rows(self, dropped: Flags, change: str) -> AnnotatedMatrix:
        """Leave out rows, with a sentence in which `{}` stands for the names of those with one."""
        if not dropped.any():
            return self
        values = self.values.compress(~dropped, axis=1)
        matrix = replace(self, values=values, rows=self.rows.loc[~dropped])
        return matrix._noting_names(change, self.rows.index[dropped])

    def without_columns(self, dropped: Flags, change: str) -> AnnotatedMatrix:
        if not dropped.any():
            return self
        matrix = replace(self, values=self.values[~dropped], columns=self.columns.loc[~dropped])
        return matrix._noting_names(change, self.columns.index[dropped])

    def _noting_names(self, change: str, names: pd.Index) -> AnnotatedMatrix:
        named = names[names != ""]
        return (
            self.noting(change.replace("{}", listed(named, 10))) if change and len(named) else self
        )


def distinct_names(names: Sequence[str]) -> list[str]:
    """Number the repeats, and name the nameless."""
    taken: dict[str, None] = {}
    for position, name in enumerate(names, 1):
        stem = distinct = name or f"column {position}"
        count = 1
        while distinct in taken:
            count += 1
            distinct = f"{stem} ({count})"
        taken[distinct] = None
    return list(taken)


def as_text(table: pd.DataFrame) -> pd.DataFrame:
    """Typed cells as a person would write them: "" for missing, `3` for 3.0."""
    cells = np.frompyfunc(cell_text, 1, 1)(table.astype(object).to_numpy())
    return pd.DataFrame(cells, table.index, distinct_names(list(map(str, table))))


def matching(names: pd.Index, pattern: str) -> Flags:
    """Which names are matched whole, in any case."""
    found = pc.match_substring_regex(pa.array(names, pa.string()), f"(?i)^({pattern})$")
    return np.asarray(found.to_numpy(zero_copy_only=False))


def cell_text(cell: object) -> str:
    if isinstance(cell, float):
        return "" if np.isnan(cell) else repr(float(cell)).removesuffix(".0")
    if isinstance(cell, bytes):
        return cell.decode(errors="replace")
    return "" if cell is None or cell is pd.NA or cell is pd.NaT else str(cell).strip()
