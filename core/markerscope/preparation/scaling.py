"""The paper's preprocessing (section 7.2): fill gaps with the gene's mean, then standardise."""

from typing import Self

import numpy as np
from pydantic import model_validator

from markerscope.records import Floats, Ints, Record, require_shape


def fill_gaps(values: Floats) -> Floats:
    """Give missing values their gene's mean, or zero if it has none. A constant gene stays so."""
    missing = np.isnan(values)
    if not missing.any():
        return values
    lowest = np.nan_to_num(np.fmin.reduce(values, axis=0))
    excess = values - lowest
    np.fmax(excess, 0, out=excess)  # which turns a gap into zero
    present = np.maximum(len(values) - missing.sum(axis=0, dtype=np.int32), 1)
    return np.where(missing, lowest + excess.sum(axis=0) / present, values)


class GeneScaling(Record):
    """Each gene's mean and standard deviation in the training samples."""

    mean: Floats
    sd: Floats

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        require_shape("mean", self.mean, None)
        require_shape("sd", self.sd, len(self.mean))
        if self.sd.min() <= 0:
            raise ValueError("sd must be positive")
        return self

    @classmethod
    def fit(cls, values: Floats) -> Self:
        filled = fill_gaps(values)
        sd = (filled - filled[0]).std(axis=0)  # exactly zero for a constant gene
        return cls(mean=filled.mean(axis=0), sd=np.where(sd > 0, sd, 1.0))

    def apply(self, values: Floats) -> Floats:
        return np.where(np.isnan(values), 0.0, (values - self.mean) / self.sd)

    def of(self, columns: Ints) -> Self:
        return type(self)(mean=self.mean[columns], sd=self.sd[columns])
