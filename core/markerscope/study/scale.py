"""Tell counts, linear intensities and log values apart, and bring each onto a log scale."""

from typing import Literal

import numpy as np

from markerscope.records import Flags, Floats, Record

Scale = Literal["counts", "linear", "log"]


class ScaleGuess(Record):
    scale: Scale
    evidence: str


def detect_scale(values: Floats) -> ScaleGuess:
    """Judge a samples x genes matrix by its values alone."""
    finite = values[np.isfinite(values)]
    top = float(finite.max())
    if top < 100:
        return ScaleGuess(scale="log", evidence=f"The largest value is {top:.3g}.")
    if finite.min() == 0 and np.array_equal(finite, np.round(finite)):
        return ScaleGuess(scale="counts", evidence=f"Whole numbers from 0 to {top:,.0f}.")
    return ScaleGuess(scale="linear", evidence=f"Values reach {top:,.0f}.")


def to_log_scale(values: Floats, scale: Scale) -> Floats:
    """Transform each sample on its own, so that no sample informs another."""
    if scale == "log":
        return values
    if scale == "counts":
        values = values * (1e6 / np.nansum(values, axis=1, keepdims=True))
    return np.asarray(np.log2(np.maximum(values, 0) + 1))


def expressed_genes(log_cpm: Floats) -> Flags:
    """The low-count filter: at least one count per million in a tenth of the samples."""
    return np.asarray((log_cpm >= 1).sum(axis=0) >= max(2, len(log_cpm) / 10))
