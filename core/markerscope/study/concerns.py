"""What a reader of any result should know of the study behind it, a sentence or two each."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.design import headings
from markerscope.design.model import Design
from markerscope.errors import listed
from markerscope.preparation.chain import Prepared
from markerscope.preparation.normalisation import FEWEST_UNTARGETED, MOST_ON_A_PLATE
from markerscope.preparation.scale import detect_scale
from markerscope.records import Floats, Ints
from markerscope.statistics.scoring import in_mixed_batch
from markerscope.study.neighbours import spaced_genes
from markerscope.study.replicates import Group, Replicates

MOST_MISSING = 0.2
_STRONG_ASSOCIATION = 0.5
_LEVEL = 0.01
_MOST_GENES = 0.8
_TISSUE = headings.Heading("sourcename")


@dataclass(frozen=True)
class Confounder:
    column: str
    strength: float  # Cramér's V with the class: 1 where one determines the other


def batch_columns(samples: pd.DataFrame, used: Collection[str | None]) -> pd.DataFrame:
    """The other columns that are headed as a batch. GEO's source name is the tissue."""
    names = [name for name in samples if name in headings.BATCH and name not in _TISSUE]
    return samples[[name for name in names if name not in used]]


def confounders(groupings: pd.DataFrame, labels: Ints) -> tuple[Confounder, ...]:
    """The columns, of text, that go with the class."""
    found = (Confounder(str(name), _association(it, labels)) for name, it in groupings.items())
    return tuple(each for each in found if each.strength >= _STRONG_ASSOCIATION)


def _association(batch: pd.Series, labels: Ints) -> float:
    """Cramér's V, or 0 where chance could give it."""
    from scipy.stats.contingency import association, chi2_contingency

    known = (batch != "").to_numpy()
    counts = pd.crosstab(batch.to_numpy()[known], labels[known]).to_numpy()
    if min(counts.shape) < 2 or len(counts) > counts.sum() / 2:
        return 0.0
    strength = float(association(counts))
    beyond_chance = chi2_contingency(counts, correction=False).pvalue < _LEVEL
    return strength if strength > 0.99 or beyond_chance else 0.0


def batch_concerns(design: Design, unused: pd.DataFrame) -> Iterator[str]:
    """Of the covariates, and of the `unused` columns that are headed as batches."""
    for name, groups in design.groupings.items():
        apart = np.setdiff1d(design.codes, design.codes[in_mixed_batch(design.codes, groups)])
        if len(apart) == len(design.classes):
            yield (
                f"The classes coincide with '{name}', so the two cannot be told apart: any "
                f"difference may come from '{name}' alone."
            )
        elif len(apart):
            yield (
                f"Class {listed(design.classes[code] for code in apart)} shares no '{name}' with "
                f"another class, so what sets it apart may come from '{name}' alone."
            )
        elif confounders(design.covariates[[name]], design.codes):
            yield (
                f"'{name}' partly goes with the class. Classes are compared within each '{name}', "
                "which leaves less evidence than the number of samples suggests."
            )
    for found in confounders(unused, design.codes):
        yield (
            f"'{found.column}' goes with the class (Cramér's V = {found.strength:.2f}) and is not "
            "allowed for, so a difference may come from it. Make it a covariate."
        )


def replicate_concerns(design: Design, prints: Ints, replicates: Replicates) -> Iterator[str]:
    copies = np.flatnonzero(pd.Index(prints).duplicated(keep=False))
    if len(copies):
        yield f"Exact copies of a sample count as one subject: {_names(design, copies)}."
    if replicates.joined:
        yield (
            "Some samples are near-identical, as technical replicates are. Each group counts as "
            f"one subject and shares a fold: {_groups(design, replicates.joined)}."
        )
    if replicates.doubted:
        yield (
            f"Some samples come in tight groups ({_groups(design, replicates.doubted)}). They "
            "count as biological replicates. If they are technical ones, the evidence is "
            "overstated: name their source in a subject column."
        )


def sample_concerns(design: Design, prepared: Prepared, outliers: Ints) -> Iterator[str]:
    if len(outliers):
        yield f"Some samples lie far from all others and may be faulty: {_names(design, outliers)}."
    missing = np.array([np.isnan(sample).mean() for sample in prepared.values])
    if len(gappy := np.flatnonzero(missing > MOST_MISSING + np.median(missing))):
        yield f"Some samples lack many more values than the others: {_names(design, gappy)}."


def level_concerns(design: Design, prepared: Prepared) -> Iterator[str]:
    """Where an overall difference may be technical or real, and the values cannot say which."""
    chain = prepared.preparation
    is_targeted = prepared.values.shape[1] < FEWEST_UNTARGETED
    if is_targeted and chain.scale == "log" and detect_scale(prepared.values).may_be_ct:
        yield (
            "These values could be qPCR cycles (Ct). They are read as log values: if they are "
            "cycles, every direction is reversed, so set their scale to Ct."
        )
    if chain.normalisation and chain.normalisation.basis == "housekeeping":
        return
    if chain.logarithm.counts and prepared.values.shape[1] <= MOST_ON_A_PLATE:
        yield (
            "With so few genes and no housekeeping genes, counts are relative to the other genes. "
            "If most of them truly change, so does that baseline."
        )
    elif not chain.normalisation and (brightest := _brightest(design, spaced_genes(prepared))):
        yield (
            f"Nearly all genes are higher in '{brightest}', and the samples are not normalised. "
            "More input material would look the same."
        )


def _brightest(design: Design, logged: Floats) -> str | None:
    """The class in which the typical gene is higher, beyond chance, and so are most genes."""
    from scipy.stats import f_oneway

    table = pd.DataFrame(logged)
    centred = table - table.mean()
    highest = centred.groupby(design.codes).mean().fillna(0).idxmax().value_counts(normalize=True)
    if table.shape[1] < 10 or highest.iloc[0] < _MOST_GENES:
        return None
    by_class = [own for _, own in centred.median(axis=1).fillna(0).groupby(design.codes)]
    if not all(it.std() > 0 for it in by_class):
        return None
    return design.classes[highest.index[0]] if f_oneway(*by_class).pvalue < _LEVEL else None


def _names(design: Design, samples: Ints) -> str:
    return listed(design.samples[sample] for sample in samples)


def _groups(design: Design, groups: list[Group]) -> str:
    shown = "; ".join(_names(design, np.array(group)) for group in groups[:2])
    return shown + (f"; and {len(groups) - 2:,} more" if len(groups) > 2 else "")
