"""Find a marker panel and validate it: the two entry points."""

from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from markerscope.errors import InputError, listed
from markerscope.knowledge.genes import GeneMatch
from markerscope.markers.cohort import check_class_sizes, hold_back, unnamed_genes
from markerscope.markers.methods.gene_lists import GeneLists
from markerscope.markers.notes import training_notes
from markerscope.markers.outlook import learning_curve, with_auc_intervals
from markerscope.markers.panel.confidence import fit_sharpness, probabilities
from markerscope.markers.panel.model import Panel
from markerscope.markers.result import MarkerResult
from markerscope.markers.selection import METHODS, ChosenPanel, choose_panel
from markerscope.markers.settings import MarkerSettings
from markerscope.markers.unseen import leave_cohorts_out, with_test_score
from markerscope.markers.validation import permutation_test, validate
from markerscope.markers.views import cluster_mates, cut_fields, top_gene_fields
from markerscope.preparation.scale import Scale
from markerscope.recipes import recipes_of
from markerscope.statistics.evaluation import evaluate
from markerscope.statistics.folds import (
    LEAVE_ONE_OUT_LIMIT,
    SWEEP_FOLDS,
)
from markerscope.study.cohort import Cohort
from markerscope.study.joining import COHORT_COLUMN
from markerscope.study.model import Study
from markerscope.tasks import Progress, own_threads, part_of, silent


@own_threads()
def select_markers(
    X: Any,
    y: Any,
    groups: Any = None,
    seed: int | None = None,
    *,
    settings: MarkerSettings | None = None,
    covariates: Any = None,
    scale: Scale | None = None,
    progress: Progress = silent,
) -> MarkerResult:
    """Choose marker genes from `X` (samples x genes, as read) and estimate their accuracy.

    Samples with the same entry in `groups` are one subject's and share a fold. `seed` overrides
    that of `settings`, which is 0 by default. Without `scale`, the values themselves tell counts,
    intensities and logs apart. `covariates`, such as the batch, has a row for each sample.
    """
    settings = settings or MarkerSettings()
    settings = settings if seed is None else settings.changed(seed=seed)
    cohort = Cohort.of_matrix(X, y, groups, covariates=covariates, scale=scale)
    unnamed = unnamed_genes(cohort)
    result = _analyse(cohort, settings, GeneMatch(unnamed, None, None), "", progress)
    columns = X.columns if isinstance(X, pd.DataFrame) else pd.RangeIndex(len(cohort.genes))
    own_names = columns[unnamed.index.get_indexer(result.genes)].tolist()
    return result.model_copy(update={"genes": own_names})


@own_threads()
def analyse_markers(
    study: Study,
    settings: MarkerSettings | None = None,
    *,
    test: Study | None = None,
    progress: Progress = silent,
) -> MarkerResult:
    """Choose and validate a panel on a study's training samples, then try it on any test samples.

    Those are the samples of `test` or else the ones that the study's split column marks.
    """
    settings = settings or MarkerSettings()
    cohort = Cohort.of_study(study)
    held_back = hold_back(cohort, study, test)
    result = _analyse(cohort, settings, study.gene_match, study.name, progress)
    result = result if held_back is None else with_test_score(result, held_back)
    return result.model_copy(update={"inputs": recipes_of(test=test)})


def _analyse(
    cohort: Cohort, settings: MarkerSettings, match: GeneMatch, name: str, progress: Progress
) -> MarkerResult:
    if COHORT_COLUMN not in cohort.design.groupings:
        return _validated(cohort, settings, match, name, progress)
    result = _validated(cohort, settings, match, name, part_of(progress, 0, 0.7))
    quick = settings.changed(repeats=1, permutations=0, learning_curve=False)
    cohorts = leave_cohorts_out(
        cohort,
        lambda rest: _validated(rest, quick, match, name, silent).panel,
        part_of(progress, 0.7, 1),
    )
    return result.model_copy(update={"cohorts": cohorts})


def _validated(
    cohort: Cohort, settings: MarkerSettings, match: GeneMatch, name: str, progress: Progress
) -> MarkerResult:
    check_class_sizes(cohort)
    genes = match.table
    design, lists = cohort.design, GeneLists.of(settings, match)
    progress(0.0, "Choosing markers")
    final = choose_panel(cohort, np.arange(len(design.codes)), settings, lists, every_cut=True)
    _refuse_unmet_lists(final, settings)
    work = np.cumsum([0, 1, settings.learning_curve / 2, settings.permutations])
    validating, thinning, shuffling = (part_of(progress, *it) for it in pairwise(work / work[-1]))
    folds = validate(cohort, settings, lists, validating)
    scores = folds.by_sample(lambda fold: fold.scores)
    chances = probabilities(scores, fit_sharpness(scores, design.codes))
    nested = evaluate(design.truth, folds.by_sample(lambda fold: fold.calls), chances, nested=True)
    curve, permutation = None, None
    if settings.learning_curve:
        curve = learning_curve(cohort, settings, lists, nested, folds.splits, thinning)
    if settings.permutations:
        permutation = permutation_test(cohort, settings, lists, nested.balanced_accuracy, shuffling)
    top = final.swept.top
    result = MarkerResult(
        settings=settings,
        study_name=name,
        classes=design.classes,
        class_sizes=tuple(np.bincount(design.codes).tolist()),
        n_genes=len(cohort.genes),
        notes=tuple(training_notes(cohort, top.training, settings, folds.n_folds)),
        genes=[cohort.genes[column] for column in final.columns],
        concerns=cohort.concerns,
        confounder=design.confounder,
        method=METHODS[settings.method].words,
        nested=with_auc_intervals(nested, design.truth, nested=True),
        learning_curve=curve,
        n_folds=folds.n_folds,
        sweep_folds=SWEEP_FOLDS if design.subjects.max() >= LEAVE_ONE_OUT_LIMIT else None,
        test=None,
        permutation=permutation,
        fold_panels=np.array([np.isin(top.columns, fold.own_choice) for fold in folds.outcomes]),
        kept_panel=None,
        **top_gene_fields(cohort, final, genes),
        **cut_fields(final),
    )
    panel = Panel.fit(
        cohort,
        final.model,
        final.columns,
        genes=genes,
        study_name=name,
        mates=cluster_mates(final),
        held_out=scores,
        nested=nested,
        beats_chance=result.beats_chance,
        by_hand=settings.by_hand,
        concerns=cohort.concerns,
        as_read=METHODS[settings.method].as_published,
    )
    return result.model_copy(update={"kept_panel": panel})


def _refuse_unmet_lists(final: ChosenPanel, settings: MarkerSettings) -> None:
    lists = final.swept.lists
    if len(constant := np.setdiff1d(lists.include, final.swept.top.columns)):
        names = listed(lists.names[column] for column in constant.tolist())
        raise InputError(f"Gene {names} has the same value in every sample. Do not include it.")
    unswapped = np.setdiff1d(lists.swap_in, final.swept.top.columns)
    if len(unswapped) or len(final.markers) > (settings.max_genes or np.inf):
        raise InputError(
            f"Gene {listed(settings.swap_in)} cannot be swapped in. It must vary between samples, "
            "and the marker that it replaces must not be one that is always included."
        )
    if settings.cut and settings.cut > final.cut:
        raise InputError(
            f"The top genes and the largest panel allow at most {final.cut} clusters, not "
            f"{settings.cut}. Choose fewer clusters, or raise those settings."
        )
