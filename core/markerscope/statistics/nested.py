"""Cross-validation of a whole procedure: all that it learns, it learns inside each fold."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from markerscope.records import Ints
from markerscope.statistics.folds import Split, outer_folds
from markerscope.tasks import Progress, run_tasks, silent


@dataclass(frozen=True)
class CrossValidation[Outcome]:
    splits: list[Split]
    outcomes: list[Outcome]  # one for each split
    repeats: int

    @property
    def n_folds(self) -> int:
        return len(self.splits) // self.repeats

    def by_sample(self, part: Callable[[Outcome], NDArray[Any]]) -> NDArray[Any]:
        """Repeats x samples x ..., from a part of each outcome that has a row per test sample."""
        tested = np.concatenate([split.test for split in self.splits]).reshape(self.repeats, -1)
        rows = np.concatenate([part(outcome) for outcome in self.outcomes])
        rows = rows.reshape(*tested.shape, *rows.shape[1:])
        return np.asarray(rows[np.arange(self.repeats)[:, None], tested.argsort(axis=1)])


def cross_validate[Outcome](
    run_fold: Callable[[Split], Outcome],
    codes: Ints,
    subjects: Ints,
    *,
    folds: int = 5,
    repeats: int = 5,
    seed: int = 0,
    progress: Progress = silent,
    step: str = "Validating on held-out samples",
) -> CrossValidation[Outcome]:
    """Hold every subject out once per repeat. For a cluster, `run_fold` must pickle."""
    splits = outer_folds(codes, subjects, folds, repeats, seed)
    return CrossValidation(splits, run_tasks(run_fold, splits, progress, step), repeats)
