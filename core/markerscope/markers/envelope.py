"""Where the training samples lie in the markers' space, to recognise samples that lie elsewhere."""

from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, model_validator

from markerscope.errors import InputError, listed
from markerscope.records import Flags, Floats, Ints, Record

# A marker that is all but constant within classes must not make every deviation look huge.
_LEAST_SPREAD = 0.25


class Envelope(Record):
    """All values are z-scores. A sample's level is the mean of its markers."""

    centres: Floats  # classes x markers
    spreads: Floats  # each marker's SD within classes
    radius: float = Field(gt=0)
    level_spread: float = Field(gt=0)

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        if self.centres.ndim != 2 or self.centres.shape[1:] != self.spreads.shape:
            raise ValueError("expected a centre per class and a spread per marker")
        if not (np.isfinite(self.centres).all() and (self.spreads > 0).all()):
            raise ValueError("expected finite centres and positive spreads")
        return self

    @classmethod
    def of(cls, scaled: Floats, codes: Ints) -> Self:
        centres = class_means(scaled, codes)
        residuals = scaled - centres[codes]
        spreads = np.maximum(residuals.std(axis=0), _LEAST_SPREAD)
        levels = residuals.mean(axis=1)
        # The markers were chosen for being tight in these very samples: the fewer, the more so.
        slack = 1 + 10 / len(codes)
        return cls(
            centres=centres,
            spreads=spreads,
            radius=slack * max(_distances(scaled, centres, spreads).max(), 1.5),
            level_spread=slack * max(levels.std(), np.abs(levels).max() / 4, 0.1),
        )

    def excludes(self, scaled: Floats) -> Flags:
        """Samples farther from every class than any training sample was."""
        return _distances(scaled, self.centres, self.spreads) > self.radius

    def refuse_other_scale(self, scaled: Floats, samples: NDArray[np.str_]) -> None:
        """Refuse samples whose markers are all too high or too low, singly or as a cohort.

        This serves input without a whole profile, which cannot be mapped.
        """
        if not len(scaled):
            return
        levels = scaled.mean(axis=1)
        strays = self._beyond(levels, 1)
        if self._beyond(np.median(levels), len(levels)):
            strays[:] = True
        if strays.any():
            raise InputError(
                f"The markers of sample {listed(samples[strays])} are not on the scale of the "
                "training data. Give the whole expression profile, which can be mapped onto that "
                "scale, or process the new samples as the training data were processed."
            )

    def _beyond(self, levels: Floats | np.floating, averaged: int) -> Flags:
        classes = self.centres.mean(axis=1)
        limit = self.level_spread * (1.5 + 3 / np.sqrt(averaged))
        return np.asarray((levels < classes.min() - limit) | (levels > classes.max() + limit))


def class_means(values: Floats, codes: Ints) -> Floats:
    return np.array([values[codes == code].mean(axis=0) for code in range(codes.max() + 1)])


def _distances(scaled: Floats, centres: Floats, spreads: Floats) -> Floats:
    """Each sample's root mean square deviation from the nearest class, in SDs."""
    deviations = (scaled[:, None] - centres) / spreads
    return np.asarray(np.sqrt((deviations**2).mean(axis=2).min(axis=1)))
