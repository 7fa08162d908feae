"""One file for each sample: name the samples, choose the strand, and set them side by side."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd

from markerscope.design.inputs import refuse_repeats
from markerscope.errors import InputError, listed
from markerscope.reading.files.archives import GivenFile
from markerscope.reading.layouts import QUANTITIES, STAR, Strand
from markerscope.reading.non_genes import TALLY
from markerscope.reading.options import ReadingOptions
from markerscope.reading.questions import Question
from markerscope.reading.samples.names import file_stem, is_unnamed, name_within, share_named
from markerscope.reading.tables.annotated import AnnotatedMatrix, matching
from markerscope.records import Floats

# A stranded library has nine in ten of its reads on one strand, and an unstranded one half.
_STRANDED_SHARE = 0.8


def are_samples(
    files: Sequence[GivenFile], matrices: Sequence[AnnotatedMatrix], options: ReadingOptions
) -> bool:
    """Whether each of these files, of no known tool, is one sample."""
    first = matrices[0]
    if len(files) < 2 or options.orientation == "samples_in_rows":
        return False
    if all(len(matrix.columns) == 1 for matrix in matrices):
        return True
    if not all(matrix.columns.index.equals(first.columns.index) for matrix in matrices):
        return False
    stems = [file_stem(file.path[-1]) for file in files]
    named = share_named(stems, options.sample_names) > 0.5
    return not first.oriented and (named or _best_quantity(first.columns.index) is not None)


def one_matrix(
    files: Sequence[GivenFile], matrices: Sequence[AnnotatedMatrix], options: ReadingOptions
) -> AnnotatedMatrix:
    first = matrices[0]
    headings = [matrix.columns.index[0] for matrix in matrices]
    if first.layout is None and len(first.columns) == 1 and len(set(headings)) == len(files):
        return replace(side_by_side(matrices), oriented=True)
    column, changes = _strand(matrices, options) or _quantity(first, options)
    samples = pd.DataFrame(index=pd.Index(sample_names(files, options), dtype=object))
    values = _stacked([replace(it, values=it.values[column : column + 1]) for it in matrices])
    name = files[0].name if len(files) == 1 else f"{len(files)} files"
    if len(files) > 1:
        changes.append(f"Read {len(files):,} files as one sample each: {listed(samples.index, 3)}.")
    joined = replace(first, name=name, values=values, columns=samples, oriented=True)
    return joined.noting(*changes)


def sample_names(files: Sequence[GivenFile], options: ReadingOptions) -> list[str]:
    """By file or by folder: whichever the sample table uses, or else tells them apart."""
    depth = min(len(file.path) for file in files)
    levels = [[file_stem(file.path[-up]) for file in files] for up in range(1, depth + 1)]
    distinct = [names for names in levels if len(set(names)) == len(files)]
    if len(files) == 1:
        distinct = [names for names in levels[:2] if not is_unnamed(names[0])] or levels
    if not distinct:
        if depth > 1 and len(set(paths := ["/".join(f.path[-2:]) for f in files])) == len(files):
            return [path.replace("/", " ") for path in paths]
        raise InputError(
            f"Several files are called '{files[0].path[-1]}', so their samples have no names. "
            "Give their folders in a zip archive, or name each file after its sample."
        )
    if not any(share_named(names, options.sample_names) for names in distinct):
        within = ([name_within(it, options.sample_names) for it in names] for names in distinct)
        distinct = distinct + [names for names in within if len(set(names)) == len(files)]
    return max(distinct, key=lambda names: share_named(names, options.sample_names))


def _strand(
    matrices: Sequence[AnnotatedMatrix], options: ReadingOptions
) -> tuple[int, list[str]] | None:
    layout, strands = matrices[0].layout, get_args(Strand)
    if layout is None or tuple(matrices[0].columns.index) != layout.strands:
        return None
    strand, reason = options.strand or "unstranded", ""
    # The GDC treats every library as unstranded, so that its projects compare.
    if options.strand is None and layout is STAR:
        tallies = np.flatnonzero(matching(matrices[0].rows.index, TALLY))
        counts = (_aligned(matrices[0], matrix) for matrix in matrices)
        reads = np.array([np.nansum(it, 1) - np.nansum(it[:, tallies], 1) for it in counts])
        forward = reads[:, 1] / np.maximum(reads[:, 1] + reads[:, 2], 1)
        if (forward > _STRANDED_SHARE).all() or (forward < 1 - _STRANDED_SHARE).all():
            strand = "forward" if forward[0] > 0.5 else "reverse"
        shares = " to ".join(dict.fromkeys(f"{it:.0%}" for it in (forward.min(), forward.max())))
        reason = f", as {shares} of a sample's reads are on the forward strand"
    column = strands.index(strand)
    return column, [f"Took {layout.tool}'s {strand} counts{reason}."]


def _best_quantity(names: pd.Index) -> int | None:
    fitting = (
        j for known in QUANTITIES for j, name in enumerate(names) if re.fullmatch(known, name, re.I)
    )
    return next(fitting, None)


def _quantity(matrix: AnnotatedMatrix, options: ReadingOptions) -> tuple[int, list[str]]:
    names = matrix.columns.index
    if len(names) == 1:
        return 0, []
    asked = [j for j, name in enumerate(names) if name.lower() == (options.quantity or "").lower()]
    column = next(iter(asked), None) if options.quantity else _best_quantity(names)
    if column is None:
        doubt = "Each file is one sample, and has several columns of numbers."
        raise Question(doubt, "quantity", {name: f"The values are '{name}'" for name in names})
    return column, [f"Took '{names[column]}' as the values."]


def side_by_side(matrices: Sequence[AnnotatedMatrix]) -> AnnotatedMatrix:
    samples = pd.concat([matrix.columns for matrix in matrices]).astype(object)
    refuse_repeats(samples.index, "The set of files", "sample")
    return replace(
        matrices[0],
        name=f"{len(matrices)} files",
        values=_stacked(matrices),
        columns=samples.where(samples.notna(), ""),
        changes=tuple(dict.fromkeys(change for matrix in matrices for change in matrix.changes)),
    )


def _stacked(matrices: Sequence[AnnotatedMatrix]) -> Floats:
    return np.vstack([_aligned(matrices[0], matrix) for matrix in matrices])


def _aligned(first: AnnotatedMatrix, matrix: AnnotatedMatrix) -> Floats:
    """The values of `matrix`, with the genes in the order of `first`."""
    genes, theirs = first.rows.index, matrix.rows.index
    if matrix.rows is first.rows or theirs.equals(genes):
        return matrix.values
    if not theirs.sort_values().equals(genes.sort_values()):
        raise other_genes(first, matrix)
    order = theirs.argsort(kind="stable")[genes.argsort(kind="stable").argsort()]
    return np.asarray(matrix.values.take(order, axis=1))


def other_genes(first: AnnotatedMatrix, second: AnnotatedMatrix) -> InputError:
    odd = first.rows.index.symmetric_difference(second.rows.index)
    return InputError(
        f"'{first.name}' and '{second.name}' do not list the same genes ({listed(odd, 3)}). Check "
        "that neither is cut short, and count every sample against the same annotation."
    )
