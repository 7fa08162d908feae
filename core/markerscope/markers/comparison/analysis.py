"""The paper's comparison (section 7): rankers x classifiers x top genes x ways to reduce them."""

from collections.abc import Iterator
from functools import partial
from itertools import chain
from typing import Any, Self

import numpy as np
import pandas as pd

from markerscope.errors import InputError, listed
from markerscope.markers.cohort import HeldBack, check_class_sizes, hold_back, unnamed_genes
from markerscope.markers.comparison.cells import GRID_METHODS, Cell, fill_cells, grid_training
from markerscope.markers.comparison.nesting import nest_grid, pick_winner
from markerscope.markers.comparison.settings import PAPER_GRID, GridSettings
from markerscope.markers.panel.calling.matching import training_values
from markerscope.markers.panel.reference import Reference
from markerscope.preparation.chain import Prepared
from markerscope.recipes import Recipe, recipes_of
from markerscope.records import Record, Table
from markerscope.statistics.evaluation import score_with_interval
from markerscope.statistics.folds import LEAVE_ONE_OUT_LIMIT, SWEEP_FOLDS
from markerscope.statistics.scoring import balanced_accuracy, chance_level
from markerscope.study.cohort import Cohort
from markerscope.study.model import Study
from markerscope.tasks import Progress, own_threads, part_of, run_tasks, silent

__all__ = [
    "GRID_METHODS",
    "PAPER_GRID",
    "GridResult",
    "GridSettings",
    "compare_markers",
    "compare_on_matrix",
]


class GridResult(Record):
    """A row of `cells` for each ranker, number of top genes, classifier and method.

    `loocv_score` and `p_value` are the paper's figures, and have seen every training label.
    `nested_score` and `test_score` are balanced accuracies on unseen samples. The winner has the
    best `loocv_score`, and `winner_nested_score` repeats that choice within every fold.
    """

    settings: GridSettings
    study_name: str
    classes: tuple[str, ...]
    class_sizes: tuple[int, ...]
    n_test: int
    notes: tuple[str, ...]
    cells: Table
    winner: int
    winner_nested_score: float
    winner_interval: tuple[float, float]
    chance: float
    concerns: tuple[str, ...] = ()
    confounder: str | None = None  # a batch that coincides with the class
    inputs: dict[str, Recipe] = {}  # noqa: RUF012

    def without_expression(self) -> Self:
        """A grid holds no expression values."""
        return self


@own_threads()
def compare_markers(
    study: Study,
    settings: GridSettings | None = None,
    *,
    test: Study | None = None,
    progress: Progress = silent,
) -> GridResult:
    """Fill the grid from a study's training samples, then try each cell on any test samples.

    Those are the samples of `test` or else the ones that the study's split column marks.
    """
    settings = settings or GridSettings()
    cohort = Cohort.of_study(study)
    held_back = hold_back(cohort, study, test)
    result = _compare(cohort, held_back, settings, study.name, study.genes, progress)
    return result.model_copy(update={"inputs": recipes_of(test=test)})


@own_threads()
def compare_on_matrix(
    X: Any,
    y: Any,
    groups: Any = None,
    settings: GridSettings | None = None,
    *,
    covariates: Any = None,
    progress: Progress = silent,
) -> GridResult:
    """Fill the grid from `X` (samples x genes, as read). A group's samples share a fold."""
    settings = settings or GridSettings()
    cohort = Cohort.of_matrix(X, y, groups, covariates=covariates)
    return _compare(cohort, None, settings, "", unnamed_genes(cohort), progress)


def _compare(
    cohort: Cohort,
    held_back: HeldBack | None,
    settings: GridSettings,
    name: str,
    genes: pd.DataFrame,
    progress: Progress,
) -> GridResult:
    check_class_sizes(cohort)
    design, symbols = cohort.design, genes["symbol"]
    labels = symbols.where(symbols != "", symbols.index.to_series()).tolist()
    training = grid_training(cohort, settings, np.arange(len(design.codes)))
    fill = partial(fill_cells, training, settings)
    filled = run_tasks(fill, settings.rankers, part_of(progress, 0, 0.1), "Filling the grid")
    cells = list(chain.from_iterable(filled))
    test_scores = (
        _test_scores(cohort, training.prepared, held_back, cells, genes) if held_back else np.nan
    )
    drawing = partial(_p_value, settings)
    p_values = run_tasks(drawing, cells, part_of(progress, 0.1, 0.5), "Scoring random panels")
    nested = nest_grid(cohort, settings, part_of(progress, 0.5, 1))
    calls = np.moveaxis(nested.by_sample(lambda fold: fold.calls), -1, 0)
    table = pd.DataFrame([cell.place for cell in cells]).assign(
        size=[len(cell.panel) for cell in cells],
        loocv_score=[cell.score for cell in cells],
        p_value=p_values,
        nested_score=[balanced_accuracy(design.codes, called, design.batches) for called in calls],
        nested_size=np.median([fold.sizes for fold in nested.outcomes], axis=0),
        test_score=test_scores,
        genes=[[cohort.genes[column] for column in cell.columns] for cell in cells],
        labels=[[labels[column] for column in cell.columns] for cell in cells],
    )
    winner_calls = nested.by_sample(lambda fold: fold.calls[:, fold.winner])
    score, low, high = score_with_interval(design.truth, winner_calls, nested=True)
    return GridResult(
        settings=settings,
        study_name=name,
        classes=design.classes,
        class_sizes=tuple(np.bincount(design.codes).tolist()),
        n_test=len(held_back.expression) if held_back else 0,
        notes=tuple(_notes(cohort, training.prepared, held_back, settings, nested.n_folds)),
        cells=table,
        winner=pick_winner(table["loocv_score"].to_numpy(), table["size"].to_numpy()),
        winner_nested_score=score,
        winner_interval=(low, high),
        chance=chance_level(design.codes, design.batches),
        concerns=cohort.concerns,
        confounder=design.confounder,
    )


def _p_value(settings: GridSettings, cell: Cell) -> float:
    wanted = cell.place.method == "hykgene" and settings.random_panels
    return cell.p_value(settings.random_panels, settings.seed) if wanted else np.nan


def _test_scores(
    cohort: Cohort, prepared: Prepared, held_back: HeldBack, cells: list[Cell], genes: pd.DataFrame
) -> list[float]:
    """An absent gene takes its training mean. A panel that lacks most of its genes has none."""
    used = np.unique(np.concatenate([cell.columns for cell in cells]))
    reference = Reference.of(
        prepared.take(), cohort.genes, prepared.preparation, cohort.scale, genes["entrez"].tolist()
    )
    values = training_values(held_back.expression, reference, used, held_back.probe_map)
    if np.isnan(values).all():
        raise InputError("The test samples have none of the top genes. Check their identifiers.")

    def score(cell: Cell) -> float:
        own = values[:, used.searchsorted(cell.columns)]
        if np.isnan(own).all(axis=0).mean() > 0.5:
            return np.nan
        return balanced_accuracy(held_back.truth.codes, cell.calls(own))

    return list(map(score, cells))


def _notes(
    cohort: Cohort,
    prepared: Prepared,
    held_back: HeldBack | None,
    settings: GridSettings,
    n_folds: int,
) -> Iterator[str]:
    n_subjects, by_subject = cohort.design.subjects.max() + 1, settings.leave_out == "subject"
    if settings.log or prepared.preparation.scale != "log":
        yield prepared.preparation.description
    if n_subjects < len(cohort.design.samples):
        where = "in the sweep too" if by_subject else "but the paper's sweep separates them"
        yield f"Each of the {n_subjects:,} subjects keeps its samples in one fold, {where}."
    if by_subject and n_subjects > LEAVE_ONE_OUT_LIMIT:
        yield f"{SWEEP_FOLDS} stratified folds stand in for leave-one-out in a study this large."
    if n_folds < settings.folds:
        yield f"The nested scores use {n_folds} folds, as many as the smallest class allows."
    if held_back:
        yield f"{len(held_back.expression):,} test samples took no part in filling the grid."
        if held_back.left_out:
            yield f"Test sample {listed(held_back.left_out)} repeats a training subject: left out."
