"""Test every gene of a study for a difference between classes."""

from typing import Any

import numpy as np
import pandas as pd

from markerscope.genes.fitting import ComparedGenes
from markerscope.genes.result import GeneResult
from markerscope.genes.settings import GeneSettings
from markerscope.preparation.scaling import GeneScaling
from markerscope.records import Ints
from markerscope.study.cohort import Cohort
from markerscope.study.model import Study
from markerscope.tasks import Progress, own_threads, silent

_TOP_GENES = 40


@own_threads()
def analyse_genes(
    study: Study, settings: GeneSettings | None = None, *, progress: Progress = silent
) -> GeneResult:
    """Fold change, moderated t or F, and q for every gene, in the study's training samples.

    The study's subjects and covariates enter the model.
    """
    settings = settings or GeneSettings()
    progress(0.0, "Testing every gene")
    cohort = Cohort.of_study(study)
    genes = ComparedGenes.of(cohort, settings)
    progress(0.6, "Testing every gene")
    design, layout = genes.design, genes.fit.model.layout
    ranked = np.argsort(genes.test.p_value)
    return GeneResult(
        settings=settings,
        study_name=study.name,
        classes=cohort.design.classes,
        comparison=genes.comparison,
        side_sizes=tuple(np.bincount(design.codes)[genes.side_codes].tolist()),
        table=_table(genes, ranked, study.genes),
        preparation=genes.prepared.preparation.description,
        paired_subjects=layout.paired_subjects,
        covariates=tuple(name for name in study.covariates if name != design.confounder),
        hidden_batches=genes.hidden_batches,
        confounder=genes.confounder,
        concerns=(*cohort.concerns, *layout.notes),
        notes=tuple(_notes(genes, study)),
        **_top_gene_fields(genes, ranked, cohort),
    )


def _table(genes: ComparedGenes, ranked: Ints, names: pd.DataFrame) -> pd.DataFrame:
    test, is_pair = genes.test, genes.comparison.is_pair
    margin = test.margin()
    numbers = {
        "log2_fold_change": test.effect,
        "interval_low": test.effect - margin,
        "interval_high": test.effect + margin,
        "mean_level": genes.fit.mean_level,
        "t": test.statistic if is_pair else margin,
        **({} if is_pair else {"F": test.statistic}),
        "p_value": test.p_value,
        "q_value": test.q_value,
        "auc": genes.aucs,
    }
    order = np.concatenate([genes.columns[ranked], np.flatnonzero(~genes.prepared.usable)])
    cells = np.full((len(numbers), len(order)), np.nan)
    for row, column in zip(cells, numbers.values(), strict=True):
        row[: len(ranked)] = column[ranked]
    higher = np.full(len(order), -1)
    higher[: len(ranked)] = np.where(np.isnan(test.effect), -1, genes.higher)[ranked]
    columns = {name: names[name].array.take(order) for name in ("symbol", "name")}
    columns["higher_in"] = pd.array([*genes.comparison.sides, ""], "str").take(higher)
    columns |= zip(numbers, cells, strict=True)
    return pd.DataFrame(columns, names.index.take(order).rename("gene"), copy=False)


def _top_gene_fields(genes: ComparedGenes, ranked: Ints, cohort: Cohort) -> dict[str, Any]:
    """The best genes of each side, in equal shares, side by side."""
    ranked = ranked[~np.isnan(genes.test.p_value[ranked])]
    sides, higher = len(genes.comparison.sides), genes.higher[ranked]
    share = max(_TOP_GENES // sides, 1)
    top = np.concatenate([ranked[higher == side][:share] for side in range(sides)])
    rows = genes.rows[genes.compared]
    values = genes.values[:, top][genes.compared]
    scores = GeneScaling.fit(values).apply(values) if len(top) else values
    codes, design = cohort.design.codes[rows], cohort.design
    names = pd.Index([cohort.genes[column] for column in genes.columns[top]])
    # The mean of a class of one would be that sample's values.
    shown = np.flatnonzero(np.bincount(codes) > 1)
    means = [scores[codes == code].mean(axis=0) for code in shown]
    return {
        "class_means": pd.DataFrame(means, [design.classes[code] for code in shown], names),
        "sample_values": pd.DataFrame(scores, [design.samples[row] for row in rows], names),
        "sample_classes": tuple(np.array(design.classes)[codes].tolist()),
    }


def _notes(genes: ComparedGenes, study: Study) -> list[str]:
    notes, preparation = list(genes.test.notes), genes.prepared.preparation
    if preparation.scale == "log" and not preparation.logarithm.base:
        notes.append("Fold changes take the values' logarithm to be of base 2.")
    if len(genes.fit.model.layout.codes) < len(genes.rows):
        notes.append("Samples of one subject in one class were averaged, and count as one.")
    if study.is_test is not None:
        notes.append("The test samples are left out, so that they can still test a panel.")
    return notes
