"""How good a set of held-out calls is, and how sure that figure is."""

from statistics import NormalDist
from typing import NamedTuple

import numpy as np
import pandas as pd

from markerscope.records import Flags, Floats, Ints, Record, Table
from markerscope.statistics.scoring import balanced_accuracy, balancing_weights, chance_level

_Z_95 = NormalDist().inv_cdf(0.975)
# Folds share training samples, so their errors go together and a binomial interval is too short.
_FOLD_WIDENING = 1.2
# The final panel learns from more samples than any fold, so the upper end gets this share of the
# width added. benchmarks/honesty.py measures the coverage that these two constants give.
_HEADROOM = 0.1
_MOST_ROC_POINTS = 200


class Truth(NamedTuple):
    """Who the samples are."""

    samples: tuple[str, ...]
    classes: tuple[str, ...]
    codes: Ints
    subjects: Ints
    batches: Ints | None = None  # calls are judged within these


class Evaluation(Record):
    """Calls on samples that the panel had not seen. Counts are means over the repeats."""

    balanced_accuracy: float
    interval: tuple[float, float]
    chance: float
    accuracy: float
    recall: Table
    confusion: Table
    roc: Table
    samples: Table

    @property
    def beats_chance(self) -> bool:
        """Whether the whole 95% interval lies above chance."""
        return self.interval[0] > self.chance

    @property
    def often_missed(self) -> pd.DataFrame:
        """The samples that were miscalled at least half of the time, the worst first."""
        missed = self.samples[self.samples["miss_rate"] >= 0.5]
        return missed.sort_values("miss_rate", ascending=False, kind="stable")


def evaluate(truth: Truth, calls: Ints, probabilities: Floats, *, nested: bool) -> Evaluation:
    """Judge calls (repeats x samples) and their probabilities (repeats x samples x classes)."""
    present, sizes = np.unique(truth.codes, return_counts=True)
    names = pd.Index([truth.classes[code] for code in present], name="class")
    votes = (calls[..., None] == np.arange(len(truth.classes))).sum(axis=0)
    confusion = np.array([votes[truth.codes == code].sum(axis=0) for code in present]) / len(calls)
    recalls = confusion[np.arange(len(present)), present] / sizes
    areas, roc = _roc_curves(truth, probabilities)
    score, low, high = score_with_interval(truth, calls, nested=nested)
    return Evaluation(
        balanced_accuracy=score,
        interval=(low, high),
        chance=chance_level(truth.codes, truth.batches),
        accuracy=float((calls == truth.codes).mean()),
        recall=pd.DataFrame({"samples": sizes, "recall": recalls, "auc": areas}, index=names),
        confusion=pd.DataFrame(confusion, index=names, columns=list(truth.classes)),
        roc=roc,
        samples=_sample_table(truth, votes),
    )


def score_with_interval(truth: Truth, calls: Ints, *, nested: bool) -> tuple[float, float, float]:
    """The balanced accuracy, and the ends of its 95% interval."""
    interval = (_nested_interval if nested else _interval)(_class_recalls(truth, calls))
    return balanced_accuracy(truth.codes, calls, truth.batches), *interval


class _Recalls(NamedTuple):
    """For each class that counts in the balanced accuracy."""

    shares: Floats  # of the weight
    recalls: Floats
    sizes: Floats  # independent samples, if a subject's are right or wrong together (Kish)


def _class_recalls(truth: Truth, calls: Ints) -> _Recalls:
    weights = balancing_weights(truth.codes, truth.batches)
    right = (calls == truth.codes).mean(axis=0)
    rows = []
    for code in np.unique(truth.codes[weights > 0]):
        own = weights * (truth.codes == code)
        size = own.sum() ** 2 / (np.bincount(truth.subjects, own) ** 2).sum()
        rows.append((own.sum(), min(own @ right / own.sum(), 1), size))
    return _Recalls(*np.transpose(rows))


def _nested_interval(classes: _Recalls) -> tuple[float, float]:
    low, high = _interval(classes, _Z_95 * _FOLD_WIDENING)
    return low, min(high + _HEADROOM * (high - low), 1.0)


def _interval(classes: _Recalls, z: float = _Z_95) -> tuple[float, float]:
    """Each class's Wilson interval, combined for their mean by recovering variances (MOVER)."""
    shares, recalls, sizes = classes
    centres = (recalls * sizes + z**2 / 2) / (sizes + z**2)
    halves = z * np.sqrt(recalls * (1 - recalls) * sizes + z**2 / 4) / (sizes + z**2)
    below, above = (
        np.linalg.norm(shares * (centres + side * halves - recalls)) for side in (-1, 1)
    )
    low, high = np.clip(shares @ recalls + np.array([-below, above]), 0, 1).round(12)
    return float(low), float(high)


def _roc_curves(truth: Truth, probabilities: Floats) -> tuple[list[float], pd.DataFrame]:
    """Each class against the rest, with the repeats pooled: the areas, and the thinned curves."""
    present = np.unique(truth.codes)
    if len(present) < 2:
        return [np.nan], pd.DataFrame(
            columns=["class", "false_positive_rate", "true_positive_rate"]
        )
    codes = np.tile(truth.codes, len(probabilities))
    weights = np.tile(_roc_weights(truth), len(probabilities))
    areas, curves = [], []
    for code in present:
        false, true = _roc_curve(codes == code, probabilities[..., code].ravel(), weights)
        areas.append(float(np.trapezoid(true, false)))
        kept = np.unique(np.linspace(0, len(true) - 1, _MOST_ROC_POINTS).round().astype(int))
        rates = {"false_positive_rate": false[kept], "true_positive_rate": true[kept]}
        curves.append(pd.DataFrame({"class": truth.classes[code]} | rates))
    return areas, pd.concat(curves, ignore_index=True)


def _roc_curve(is_class: Flags, scores: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """False and true positive rates at each score. scikit-learn's takes half a second to import."""
    counted = weights > 0
    _, steps = np.unique(-scores[counted], return_inverse=True)
    false, true = (
        np.bincount(steps + 1, (weights * side)[counted]).cumsum() for side in (~is_class, is_class)
    )
    return false / false[-1], true / true[-1]


def _roc_weights(truth: Truth) -> Floats:
    """Every class gets the same mix of batches, and keeps its own size."""
    within = balancing_weights(truth.codes, truth.batches) / balancing_weights(truth.codes)
    return np.asarray(np.where(np.bincount(truth.codes, within)[truth.codes] > 0, within, 1))


def _sample_table(truth: Truth, votes: Ints) -> pd.DataFrame:
    classes = np.array(truth.classes, dtype=object)
    right = votes[np.arange(len(votes)), truth.codes]
    columns = {
        "class": classes[truth.codes],
        "miss_rate": 1 - right / votes.sum(axis=1),
        "called": classes[votes.argmax(axis=1)],
    }
    return pd.DataFrame(columns, index=pd.Index(truth.samples, name="sample"))
