"""Files to a `Study`."""

import io

import pandas as pd

from markerscope.study import columns
from markerscope.study.model import Call, Study
from markerscope.study.scale import detect_scale
from markerscope.study.sources import Source, read_bytes, source_name


def read_study(
    expression: Source,
    samples_path: Source,
    class_column: str | None = None,
    *,
    probe_map: Source | None = None,
) -> Study:
    """Read a tab-separated matrix, genes in rows, and its sample table."""
    matrix = pd.read_csv(io.BytesIO(read_bytes(expression)), sep="\t", index_col=0).T.astype(float)
    samples = _table(samples_path).loc[matrix.index]
    names = {"expression": source_name(expression), "samples_path": source_name(samples_path)}
    probes = None
    if probe_map is not None:
        probes = _table(probe_map).reindex(columns=["entrez", "symbol", "name"], fill_value="")
        probes = probes[~probes.index.duplicated(keep=False)]
    return Study(
        name=source_name(expression),
        expression=matrix,
        samples=samples,
        class_column=class_column or "class",
        subject_column=columns.obvious_subject_column(samples),
        split_column=columns.obvious_split_column(samples),
        scale=detect_scale(matrix.to_numpy()).scale,
        probe_map=probes,
        origin=Call(function="read_study", arguments=dict(names)),
    )


def _table(source: Source) -> pd.DataFrame:
    data = io.BytesIO(read_bytes(source))
    return pd.read_csv(data, sep="\t", index_col=0, dtype=str, keep_default_na=False)
