"""Formats that store numbers as numbers: Parquet and AnnData's h5ad."""

import io
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from markerscope import limits
from markerscope.design import headings
from markerscope.errors import InputError
from markerscope.reading.tables.annotated import AnnotatedMatrix, as_text, cell_text
from markerscope.reading.tables.numerals import are_numbers
from markerscope.reading.tables.parsing import named_rows

PARQUET = b"PAR1"
HDF5 = b"\x89HDF\r\n\x1a\n"


def read_parquet(data: bytes, name: str) -> pd.DataFrame:
    """The table, with any index that pandas stored as its first column."""
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        about = file.metadata
        limits.CELLS.check(about.num_rows * (about.num_columns - 1), f"'{name}'")
        size = sum(about.row_group(i).total_byte_size for i in range(about.num_row_groups))
        limits.BYTES.check(size, f"'{name}', decompressed,")
        frame = file.read().to_pandas(self_destruct=True, split_blocks=True)
    except InputError:
        raise
    except pa.ArrowException, OSError, ValueError, KeyError, TypeError:
        raise InputError(f"'{name}' is a Parquet file that is damaged or cut short.") from None
    if isinstance(frame.index, pd.RangeIndex) and frame.index.name is None:
        return frame
    index = frame.index.to_frame(index=False).set_axis(
        [n or "id" for n in frame.index.names], axis=1
    )
    return pd.concat([index, frame.set_axis(index.index)], axis=1)


def typed_matrix(frame: pd.DataFrame, name: str) -> AnnotatedMatrix | None:
    """The matrix of a table whose types say what is text. None if it keeps numbers as text."""
    names = pd.Index(map(cell_text, frame.columns), dtype=object)
    numeric = np.array([dtype.kind in "fiu" for dtype in frame.dtypes], dtype=bool)
    numeric[:1] &= [heading not in headings.NAME for heading in names[:1]]
    text = as_text(frame.loc[:, ~numeric])
    beside_names = text.iloc[:50, 1:].to_numpy(dtype=object)
    if not numeric.any() or are_numbers(beside_names.ravel())[0].sum() > 2 * len(beside_names):
        return None
    values = np.ascontiguousarray(frame.loc[:, numeric].to_numpy(np.float64, na_value=np.nan).T)
    return AnnotatedMatrix(name, values, pd.DataFrame(index=names[numeric]), named_rows(text))


def read_h5ad(data: bytes, name: str) -> AnnotatedMatrix:
    """`X`, with `obs` as the sample table. Layers and `raw` are not read."""
    import h5py
    from anndata.io import read_elem

    try:
        with h5py.File(io.BytesIO(data)) as file:
            _check_contents(file, name)
            cells, obs, var = (read_elem(file[part]) for part in ("X", "obs", "var"))
        if hasattr(cells, "toarray"):
            cells.check_format()
            cells = cells.astype(np.float64).toarray()
        values = np.ascontiguousarray(cells, dtype=np.float64).reshape(len(obs), len(var))
        obs, var = (as_text(table).rename(cell_text) for table in (obs, var))
        matrix = AnnotatedMatrix(name, values, obs, var, oriented=True)
    except InputError:
        raise
    except Exception:  # h5py and anndata report a bad file by errors of many kinds
        raise InputError(
            f"'{name}' is not a whole h5ad file with X, obs and var. "
            "Write it again with a current version of anndata."
        ) from None
    return matrix.noting("Read the values of X; layers and raw were not used.")


def _check_contents(file: Any, name: str) -> None:
    """Refuse by declared sizes, and refuse parts that would be read from other files."""
    import h5py

    if "X" not in file and "matrix" in file:
        raise InputError(
            f"'{name}' is a Cell Ranger or loom file. Give the folder with matrix.mtx, "
            "barcodes.tsv and features.tsv instead, or save it as h5ad."
        )
    parts = []
    file.visititems_links(lambda path, link: parts.append((path, link)))
    size = 0
    for path, link in parts:
        part = file[path] if isinstance(link, h5py.HardLink) else None
        is_dataset = isinstance(part, h5py.Dataset)
        if part is None or (is_dataset and (part.external or part.is_virtual)):
            raise InputError(f"'{name}' links to data outside itself. Write it as one file.")
        if is_dataset and path.split("/")[0] in ("X", "obs", "var"):
            size += part.nbytes
    cells, genes = file["X"].attrs["shape"] if "shape" in file["X"].attrs else file["X"].shape
    limits.CELLS.check(int(cells) * int(genes), f"'{name}'")
    limits.BYTES.check(size, f"'{name}', decompressed,")
