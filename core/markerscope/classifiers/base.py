"""What every classifier and every fitted model offers.

Values are samples x genes, centred, scaled and complete. Classes are codes from 0.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

import numpy as np

from markerscope.errors import InputError
from markerscope.records import Floats, Ints, Record
from markerscope.statistics.scoring import Scoring

if TYPE_CHECKING:
    from markerscope.classifiers.registry import Model


class Decisions(NamedTuple):
    calls: Ints  # a class for each sample
    scores: Floats  # samples x classes; higher is likelier

    @classmethod
    def by_highest(cls, scores: Floats) -> Self:
        """Call the class with the highest score; of several, the first."""
        return cls(scores.argmax(axis=1), scores)

    def margins(self, codes: Ints) -> Floats:
        """Each sample's score for its own class, less its best score for another."""
        samples, others = np.arange(len(codes)), self.scores.copy()
        others[samples, codes] = -np.inf
        return np.asarray(self.scores[samples, codes] - others[samples, others.argmax(axis=1)])


class HeldOut(NamedTuple):
    calls: Ints  # panels x samples
    margins: Floats | None


class FittedModel(Record, ABC):
    """A trained classifier, as the panel file stores it."""

    @property
    @abstractmethod
    def n_genes(self) -> int: ...

    @property
    @abstractmethod
    def n_classes(self) -> int: ...

    @abstractmethod
    def _decide(self, values: Floats) -> Decisions: ...

    def predict(self, values: Floats) -> Ints:
        return self._decide(self._checked(values)).calls

    def scores(self, values: Floats) -> Floats:
        return self._decide(self._checked(values)).scores

    def _checked(self, values: Floats) -> Floats:
        values = np.array(values, dtype=np.float64, order="C")
        if values.ndim != 2 or values.shape[1] != self.n_genes or not np.isfinite(values).all():
            raise InputError(f"The model needs {self.n_genes} finite values for each sample.")
        return values


@dataclass(frozen=True)
class Training:
    """Labelled samples in the one form that the kernels are compiled for."""

    values: Floats
    codes: Ints
    folds: Ints  # numbered from 0; -1 is never held out
    n_classes: int
    n_folds: int

    @classmethod
    def of(cls, values: Floats, codes: Ints, folds: Ints | None = None) -> Self:
        """Without `folds` there is one fold, which holds out nothing."""
        values = np.array(values, dtype=np.float64, order="C")
        codes = np.array(codes, dtype=np.int64)
        if folds is None:
            folds = np.full(len(codes), -1)
        else:
            folds = np.unique(folds, return_inverse=True)[1]
            if folds.max() == 0:
                raise InputError("Cross-validation needs at least two folds or subjects.")
        if not len(values) == len(codes) == len(folds):
            raise InputError("Each sample needs one class and one fold.")
        return cls(values, codes, folds, int(codes.max()) + 1, max(int(folds.max()), 0) + 1)


@dataclass(frozen=True, kw_only=True)
class Classifier(ABC):
    """A way to learn a model. Each classifier reads the options that apply to it."""

    label: ClassVar[str]
    citation: ClassVar[str]
    standardises: ClassVar[bool] = True  # or else it wants all genes in one unit

    cost: float = 1.0  # the SVM's C
    balanced: bool = False  # all but k-NN and C4.5 weigh every class equally
    scoring: Scoring = "accuracy"  # chooses k-NN's k, and the sweep's cut

    @abstractmethod
    def fit(self, values: Floats, codes: Ints, folds: Ints | None = None) -> Model:
        """Learn from all samples. Any tuning uses `folds`, by default leave-one-out."""

    @abstractmethod
    def cross_validate(self, training: Training, panels: Sequence[Ints]) -> Iterator[Decisions]:
        """For each panel of columns in turn, judge every sample without the help of its fold."""

    def held_out(
        self,
        values: Floats,
        codes: Ints,
        panels: Sequence[Ints],
        folds: Ints,
        *,
        margins: bool = False,
    ) -> HeldOut:
        """Cross-validate each panel. Samples with the same entry in `folds` leave together."""
        calls, distances = [], []
        for decisions in self.cross_validate(Training.of(values, codes, folds), panels):
            calls.append(decisions.calls)
            if margins:
                distances.append(decisions.margins(codes))
        return HeldOut(np.array(calls), np.array(distances) if margins else None)
