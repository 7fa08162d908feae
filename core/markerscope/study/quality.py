"""A look at a study before any analysis: its samples' values, and what seems amiss."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.preparation.chain import Prepared
from markerscope.records import Floats
from markerscope.study.cohort import targeted_symbols
from markerscope.study.concerns import Confounder, batch_columns, confounders
from markerscope.study.model import Study
from markerscope.study.neighbours import VARIABLE_GENES, Neighbours, most_variable, spaced_genes

__all__ = ["QUANTILES", "VARIABLE_GENES", "Duplicate", "Quality", "assess_quality"]

QUANTILES = {"5%": 0.05, "25%": 0.25, "median": 0.5, "75%": 0.75, "95%": 0.95}
_DUPLICATE_DISTANCE = 0.2  # of the usual isolation


@dataclass(frozen=True)
class Duplicate:
    first: str
    second: str
    exact: bool


@dataclass(frozen=True, eq=False)
class Quality:
    samples: pd.DataFrame  # `QUANTILES` as analysed, the share `missing`, `PC1` and `PC2`
    explained: tuple[float, float]  # each component's share of the variance
    duplicates: tuple[Duplicate, ...]
    outliers: tuple[str, ...]
    confounders: tuple[Confounder, ...]


def assess_quality(study: Study) -> Quality:
    """Duplicates and outliers are found without the labels, so dropping them biases no score."""
    values = study.expression.to_numpy()
    symbols = targeted_symbols(study)
    logged = spaced_genes(
        Prepared.of(values, study.scale, normalise=study.normalise, symbols=symbols)
    )
    centred = most_variable(logged)
    components, explained = _principal_components(centred)
    table = pd.DataFrame(logged, study.samples.index).quantile(list(QUANTILES.values()), axis=1).T
    table = table.set_axis(list(QUANTILES), axis=1)
    table["missing"] = [np.isnan(sample).mean() for sample in values]
    table[["PC1", "PC2"]] = components
    neighbours = Neighbours.of(centred)
    return Quality(
        samples=table,
        explained=explained,
        duplicates=_duplicates(study, neighbours),
        outliers=tuple(table.index[neighbours.outliers()]),
        confounders=confounders(
            batch_columns(study.samples, [study.class_column]), study.design.codes
        ),
    )


def _principal_components(centred: Floats) -> tuple[Floats, tuple[float, float]]:
    from sklearn.decomposition import PCA

    if min(centred.shape) < 2 or not centred.any():
        return np.pad(centred[:, :1], ((0, 0), (0, 1))), (float(centred.any()), 0.0)
    analysis = PCA(2, random_state=0)
    scores = analysis.fit_transform(centred)
    # An axis has no direction of its own: point it towards its farthest sample.
    scores *= np.where(scores.max(axis=0) < -scores.min(axis=0), -1, 1)
    first, second = analysis.explained_variance_ratio_.tolist()
    return scores, (first, second)


def _duplicates(study: Study, neighbours: Neighbours) -> tuple[Duplicate, ...]:
    values, names = study.expression.to_numpy(), study.samples.index
    close = neighbours.distances[:, 0] <= _DUPLICATE_DISTANCE * np.median(neighbours.isolation)
    pairs = {tuple(sorted((row, neighbours.nearest[row, 0]))) for row in np.flatnonzero(close)}
    found = (
        Duplicate(names[a], names[b], np.array_equal(values[a], values[b], equal_nan=True))
        for a, b in sorted(pairs)
    )
    return tuple(pair for pair in found if pair.exact or neighbours.comparable)
