"""Try panels on samples from outside the validation: test samples, and each cohort left out."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from markerscope.errors import InputError
from markerscope.markers.cohort import HeldBack
from markerscope.markers.notes import held_back_notes
from markerscope.markers.outlook import with_auc_intervals
from markerscope.markers.panel.calling.calls import CannotCallAlone
from markerscope.markers.panel.model import Panel
from markerscope.markers.result import MarkerResult
from markerscope.records import Ints
from markerscope.statistics.evaluation import Truth, evaluate, score_with_interval
from markerscope.statistics.folds import FEWEST_SUBJECTS, subjects_per_class
from markerscope.study.cohort import Cohort
from markerscope.study.joining import COHORT_COLUMN
from markerscope.tasks import Progress


def with_test_score(result: MarkerResult, held_back: HeldBack) -> MarkerResult:
    try:
        calls = result.panel.examine(
            held_back.expression,
            cohort="mixed" if result.settings.test_cohort == "mixed" else None,
            scale=held_back.scale,
            probe_map=held_back.probe_map,
        )
    except CannotCallAlone as error:
        raise InputError(
            f"The test samples cannot be called one by one. {error.doubt} If they hold a mix of "
            "the classes, call them as a mixed batch."
        ) from None
    test = evaluate(held_back.truth, calls.codes[None], calls.chances[None], nested=False)
    test = with_auc_intervals(test, held_back.truth, nested=False)
    notes = (*result.notes, *held_back_notes(held_back, calls.table, result.settings), *calls.notes)
    return result.model_copy(update={"test": test, "notes": notes})


def leave_cohorts_out(
    cohort: Cohort, learn: Callable[[Cohort], Panel], progress: Progress
) -> pd.DataFrame | None:
    """Call each cohort that holds every class, as a mixed batch, with a panel from the others."""
    design, rows = cohort.design, []
    names = design.covariates[COHORT_COLUMN].to_numpy()
    for done, name in enumerate(distinct := pd.unique(names)):
        progress(done / len(distinct), "Leaving out each cohort")
        own = np.flatnonzero(names == name)
        others = np.flatnonzero(~np.isin(design.subjects, design.subjects[own]))
        if not (_holds(cohort, own, 2) and _holds(cohort, others, FEWEST_SUBJECTS)):
            continue
        panel = learn(cohort.with_samples(cohort.values[others], design.take(others)))
        unseen = pd.DataFrame(cohort.values[own], columns=cohort.genes)
        calls = panel.examine(unseen, cohort="mixed", scale=cohort.scale)
        truth = Truth(tuple(map(str, own)), design.classes, design.codes[own], design.subjects[own])
        score = score_with_interval(truth, calls.codes[None], nested=False)
        rows.append((name, len(own), len(panel.genes), *score))
    progress(1.0, "Leaving out each cohort")
    columns = ["cohort", "samples", "genes", "score", "low", "high"]
    return pd.DataFrame(rows, columns=columns) if rows else None


def _holds(cohort: Cohort, rows: Ints, fewest: int) -> bool:
    """Whether those samples have that many subjects of every class."""
    codes, subjects = cohort.design.codes[rows], cohort.design.subjects[rows]
    if len(np.unique(codes)) < len(cohort.design.labels):
        return False
    return bool(subjects_per_class(codes, subjects).min() >= fewest)
