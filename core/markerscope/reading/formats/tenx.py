"""10x Genomics' Matrix Market: `matrix.mtx`, with `barcodes.tsv` and `features.tsv` beside it."""

import io
import re

import numpy as np
import pandas as pd

from markerscope import limits
from markerscope.errors import InputError
from markerscope.preparation.scale import ScaleGuess
from markerscope.reading.tables.annotated import AnnotatedMatrix
from markerscope.sources import Source, as_utf8, read_bytes, read_text, source_name
from markerscope.tasks import thread_count

MATRIX_MARKET = re.compile(rb"(?i)(\xef\xbb\xbf)?\s*%%MatrixMarket")
# Those of one library share what stands before these names.
PARTS = re.compile(
    r"(?i)(?P<library>.*?)((?P<matrix>(counts?_?)?(matrix)?\.mtx)|(?P<barcodes>barcodes\.(tsv|txt))"
    r"|(?P<features>(features|genes)\.(tsv|txt)))(\.gz)?"
)


def lone_matrix(name: str) -> InputError:
    return InputError(
        f"'{name}' is a Matrix Market file, which names neither genes nor cells. Give it together "
        "with its barcodes.tsv and features.tsv, or give an h5ad file."
    )


def read_tenx(matrix: Source, barcodes: Source, features: Source) -> AnnotatedMatrix:
    name = source_name(matrix)
    cells, genes = (
        [line.split("\t") for line in read_text(part).split("\n") if line.strip()]
        for part in (barcodes, features)
    )
    values = _dense(as_utf8(read_bytes(matrix), name), name, len(genes), len(cells))
    notes = pd.DataFrame([[*gene, "", ""][:3] for gene in genes], dtype=object)
    rows = pd.DataFrame({"Symbol": notes[1].to_numpy()}, pd.Index(notes[0], name="gene"))
    columns = pd.DataFrame(index=pd.Index([cell[0].strip() for cell in cells], dtype=object))
    whole = not (values[:100] % 1).any()
    scale = ScaleGuess(scale="counts", evidence="The values are 10x counts.") if whole else None
    read = AnnotatedMatrix(name, values, columns, rows, oriented=True, stated_scale=scale)
    is_other = np.asarray(notes[2] != "Gene Expression") & (notes[2] == "Gene Expression").any()
    return read.without_rows(is_other, "Left out {}: not gene expression.")


def _dense(data: bytes, name: str, genes: int, cells: int) -> np.ndarray:
    from scipy.io import mminfo, mmread
    from threadpoolctl import ThreadpoolController

    try:
        rows, columns, entries, _, field, _ = mminfo(io.BytesIO(data))
        if (rows, columns) not in ((genes, cells), (cells, genes)):
            raise InputError(
                f"'{name}' has {rows:,} rows and {columns:,} columns, but the files beside it list "
                f"{genes:,} genes and {cells:,} barcodes. Take all three from one folder."
            )
        limits.CELLS.check(rows * columns, f"'{name}'")
        if entries > len(data) / 2 or field == "complex":
            raise ValueError
        with ThreadpoolController().select(user_api="scipy").limit(limits=thread_count()):
            stored = mmread(io.BytesIO(data + b"\n"), spmatrix=False).astype(np.float64)
    except InputError:
        raise
    except ValueError, OverflowError:
        raise InputError(f"'{name}' is cut short or damaged. Download it again.") from None
    stored = stored.T if (rows, columns) == (genes, cells) else stored
    return np.ascontiguousarray(stored.toarray() if hasattr(stored, "toarray") else stored)
