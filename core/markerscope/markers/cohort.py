"""What a marker analysis asks of its cohort, and the samples that it holds back as a test."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.design.columns import one_spelling
from markerscope.errors import InputError, listed
from markerscope.preparation.scale import Scale
from markerscope.statistics.evaluation import Truth
from markerscope.statistics.folds import (
    FEWEST_SUBJECTS,
    fingerprints,
    number_subjects,
    subjects_per_class,
)
from markerscope.study.cohort import Cohort
from markerscope.study.model import Study


def check_class_sizes(cohort: Cohort) -> None:
    design = cohort.design
    counts = subjects_per_class(design.codes, design.subjects)
    if counts.min() < FEWEST_SUBJECTS:
        small = [design.classes[code] for code in np.flatnonzero(counts < FEWEST_SUBJECTS)]
        joined = design.subjects.max() + 1 < len(design.subjects)
        unit = "subjects (copies of a sample count once)" if joined else "samples"
        raise InputError(
            f"Validation needs at least {FEWEST_SUBJECTS} training {unit} in each class, and "
            f"class {listed(small)} has fewer. Add samples, or merge or leave out that class."
        )


def unnamed_genes(cohort: Cohort) -> pd.DataFrame:
    """For a bare matrix, what `Study.genes` is for a study."""
    return pd.DataFrame("", pd.Index(cohort.genes), ["entrez", "symbol", "name"])


@dataclass(frozen=True, eq=False)
class HeldBack:
    """Test samples, as read."""

    expression: pd.DataFrame
    scale: Scale
    probe_map: pd.DataFrame | None
    truth: Truth
    left_out: tuple[str, ...]  # copies of a training sample, or from a training subject


def hold_back(cohort: Cohort, study: Study, test: Study | None = None) -> HeldBack | None:
    """The samples of `test` or else those that the study's split column marks."""
    source = test or study
    is_test = np.ones(len(test.labels), bool) if test else study.design.is_test
    if not is_test.any():
        return None
    # In the training genes' order, or a copy in a second study would go unseen.
    columns = source.expression.columns.get_indexer(cohort.genes)
    values = source.expression.to_numpy()
    prints = fingerprints(values, columns)
    design = source.design
    if test is None:  # A technical replicate of a training sample is no test either.
        design = cohort.with_samples(values, design).design
    subjects = number_subjects(prints, design.subjects)
    known = is_test & np.isin(subjects, subjects[np.isin(prints, cohort.prints)])
    if not (kept := is_test & ~known).any():
        raise InputError(
            "Every test sample is a copy of a training sample or shares its subject. "
            "Test on samples from other subjects."
        )
    labels, classes = source.labels[kept], cohort.design.classes
    spelt = one_spelling(pd.Series([*classes, *labels])).tolist()
    codes_of = dict(zip(spelt, range(len(classes)), strict=False))
    codes = pd.Index(classes).get_indexer(labels)
    codes = np.where(codes < 0, [codes_of.get(name, -1) for name in spelt[len(classes) :]], codes)
    if (codes < 0).any():
        raise InputError(
            f"The test samples have class {listed(labels[codes < 0].unique())}, but the training "
            f"classes are {listed(classes)}. Rename that class or leave it out."
        )
    batches = design.take(np.flatnonzero(kept)).batches
    truth = Truth(tuple(labels.index), classes, codes, subjects[kept], batches)
    expression = source.expression if kept.all() else source.expression.loc[kept]
    left_out = tuple(source.expression.index[known])
    return HeldBack(expression, source.scale, source.probe_map, truth, left_out)
