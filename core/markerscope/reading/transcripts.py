"""Sum transcripts to genes."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import pandas as pd

from markerscope.design import headings
from markerscope.errors import InputError, listed
from markerscope.preparation.scale import detect_scale
from markerscope.reading.formats.tables import read_tables
from markerscope.reading.tables.annotated import AnnotatedMatrix, matching
from markerscope.sources import Source, source_name

_LEAST_LISTED = 0.5
_ADVICE = "The rows are transcripts. Add a transcript-to-gene table to sum them to genes."
_TRANSCRIPT = r"ENS[A-Z]*T\d+.*|[NX][MR]_\d+.*|FBtr\d+|AT.G\d+\.\d+"
_GENE_ID = headings.Heading("(ensembl|ens)?gene(stable)?(ids?)?(version)?")


def _unversioned(names: pd.Index | pd.Series) -> pd.Index:
    """GENCODE's names go on after a bar."""
    text = pd.Index(names, dtype="str")
    return pd.Index(text.str.replace(r"(\.\d+)?(\|.*)?$", "", regex=True))


def can_be_summed(matrix: AnnotatedMatrix) -> bool:
    if matrix.layout is not None:
        return matrix.layout.transcripts
    share_of_transcripts = float(matching(matrix.rows.index[:500], _TRANSCRIPT).mean())
    return share_of_transcripts > 0.5 and not _is_logged(matrix)


def _is_logged(matrix: AnnotatedMatrix) -> bool:
    return matrix.layout is None and detect_scale(matrix.values).scale == "log"


def gene_table(tables: Iterable[pd.DataFrame], transcripts: pd.Index) -> pd.DataFrame | None:
    """The gene, then any notes, for each of `transcripts`. None if no table lists most of them."""
    keys = _unversioned(transcripts)
    for table in tables:
        # Many such tables have no header.
        cells = pd.DataFrame(np.vstack([table.columns, table.to_numpy(dtype=object)]), dtype=object)
        shares = [keys.isin(_unversioned(cells[j])).mean() for j in cells]
        position = int(np.argmax(shares))
        others = [j for j in cells if shares[j] < _LEAST_LISTED]
        if shares[position] >= _LEAST_LISTED and others:
            others.sort(key=lambda j: table.columns[j] not in _GENE_ID)
            names = ["gene id", *(_note_heading(table.columns[j], j) for j in others[1:])]
            genes = cells[others].set_axis(names, axis=1).set_axis(_unversioned(cells[position]))
            genes = genes.loc[~genes.index.duplicated()].reindex(keys, fill_value="")
            return genes.set_axis(transcripts)
    return None


def _note_heading(heading: str, position: int) -> str:
    known = heading in headings.GENE_NAME or heading in headings.DESCRIPTION
    return heading if known else f"column {position + 1}"


def own_gene_table(matrix: AnnotatedMatrix) -> pd.DataFrame | None:
    """The genes that the transcripts' file gives itself: RSEM's column, or GENCODE's long names."""
    if "gene_id" in matrix.rows:
        return matrix.rows[["gene_id"]]
    names = matrix.rows.index
    if not names[0].startswith("ENS") or names[0].count("|") < 6:
        return None
    fields = [[*name.split("|"), *[""] * 6] for name in names]
    return pd.DataFrame([(f[1], f[5]) for f in fields], names, ["gene id", "symbol"], dtype=object)


def unlisted(name: str, matrix: AnnotatedMatrix) -> InputError:
    return InputError(
        f"'{name}' does not give the genes of most transcripts ({listed(matrix.rows.index, 3)}). "
        "Use the transcript-to-gene table of the annotation that the reads were counted against."
    )


def summed_to_genes(matrix: AnnotatedMatrix, genes: pd.DataFrame, source: str) -> AnnotatedMatrix:
    if _is_logged(matrix):
        raise InputError(
            f"'{matrix.name}' seems to hold log values, which cannot be summed to genes. Give the "
            f"transcripts' counts or TPM, or give {source} as the probe map."
        )
    ids = genes.iloc[:, 0]
    mapped = (ids != "").to_numpy() & (ids != "NA").to_numpy()
    by_gene = pd.DataFrame(matrix.values.T, copy=False).groupby(
        ids.where(mapped).to_numpy(), sort=False
    )
    sums = by_gene.sum(min_count=1)
    rows = genes.loc[mapped].set_index(genes.columns[0])
    rows = rows.loc[~rows.index.duplicated()]
    changes = [f"Summed {mapped.sum():,} transcripts to {len(rows):,} genes, by {source}."]
    if not mapped.all():
        names = listed(matrix.rows.index[~mapped], 3)
        changes.append(f"Left out the transcripts that have no gene there: {names}.")
    values = np.ascontiguousarray(sums.to_numpy().T)
    layout = matrix.layout and replace(matrix.layout, transcripts=False)
    return replace(matrix, values=values, rows=rows, layout=layout).noting(*changes)


def summed_by_probe_map(matrix: AnnotatedMatrix, source: Source) -> AnnotatedMatrix | None:
    """A transcript-to-gene table also serves when it is given as the probe map."""
    if not matrix.layout or not matrix.layout.transcripts:
        return None
    genes = gene_table(read_tables(source), matrix.rows.index)
    if genes is None:
        return None
    matrix = replace(matrix, changes=tuple(it for it in matrix.changes if it != _ADVICE))
    return summed_to_genes(matrix, genes, f"'{source_name(source)}'")


def advice(matrix: AnnotatedMatrix) -> list[str]:
    """Salmon also writes files of genes, which look like those of transcripts."""
    return [_ADVICE] if matching(matrix.rows.index, _TRANSCRIPT).mean() > 0.5 else []
