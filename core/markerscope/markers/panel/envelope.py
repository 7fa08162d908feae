"""Where the training samples lie in the markers' space, to recognise samples that lie elsewhere."""

from typing import NamedTuple, Self

import numpy as np
from pydantic import Field, model_validator

from markerscope.markers.panel.confidence import probabilities
from markerscope.preparation.scaling import GeneScaling
from markerscope.records import Flags, Floats, Ints, Record, require_shape

# Of a marker's whole SD. One that is tight within classes must not make every deviation look huge.
_LEAST_SPREAD = 0.25
# The correlations of a few dozen samples are half noise.
_CORRELATION_KEPT = 0.5
_LEAST_RADIUS = 2.0  # In SDs.


class Levelled(NamedTuple):
    values: Floats  # without each sample's likeliest shift
    chances: Floats  # samples x classes, allowing for the shift


class Envelope(Record):
    """The classes as normal clouds of marker values on the training scale. NaN is ignored."""

    centres: Floats  # classes x markers
    spreads: Floats  # each marker's SD within classes
    correlations: Floats  # markers x markers, within classes
    doubling: Floats  # how far each marker moves with twice the RNA: 1 on a log2 scale
    radius: float = Field(gt=0)  # see `_distances`
    shift_spread: float = Field(gt=0)  # see `_shifts`

    @model_validator(mode="after")
    def _check_shapes(self) -> Self:
        require_shape("centres", self.centres, None, None)
        markers = self.centres.shape[1]
        require_shape("spreads", self.spreads, markers)
        require_shape("doubling", self.doubling, markers)
        require_shape("correlations", self.correlations, markers, markers)
        if (
            min(self.spreads.min(), self.doubling.min(), *np.linalg.eigvalsh(self.correlations))
            <= 0
        ):
            raise ValueError("expected positive spreads and possible correlations")
        return self

    @classmethod
    def of(cls, values: Floats, codes: Ints, scaling: GeneScaling, doubling: Floats) -> Self:
        values = np.where(np.isnan(values), scaling.mean, values)
        centres, spreads = clouds(values, codes, scaling.sd)
        residuals = (values - centres[codes]) / spreads
        correlations = (_CORRELATION_KEPT * residuals.T @ residuals / len(codes)).round(6)
        np.fill_diagonal(correlations, 1)
        draft = cls(
            centres=centres,
            spreads=spreads,
            correlations=correlations,
            doubling=doubling,
            radius=1,
            shift_spread=1,
        )
        deviations = draft._deviations(values)
        shifts = draft._shifts(deviations)
        # The markers were chosen for being tight in these very samples: the fewer, the more so.
        slack = 1 + 10 / max(len(codes) - len(centres) - 1, 1)
        limits = {
            "radius": slack * max(_distances(deviations).max(), _LEAST_RADIUS),
            "shift_spread": slack * max(shifts.std(), np.abs(shifts).max() / 4, 1),
        }
        return cls(**dict(draft) | limits)

    @property
    def middle(self) -> Floats:
        """Each marker's mean in an even mix of the classes."""
        return np.asarray(self.centres.mean(axis=0))

    @property
    def width(self) -> Floats:
        """Each marker's SD in an even mix of the classes."""
        return np.asarray(np.hypot(self.centres.std(axis=0), self.spreads))

    @property
    def root(self) -> Floats:
        """The Cholesky factor of the correlations."""
        return np.asarray(np.linalg.cholesky(self.correlations), dtype=np.float64)

    def excludes(self, values: Floats, noise: Floats | float = 0) -> Flags:
        """Samples well farther from every class than any training sample was.

        `noise` is each sample's error of measurement beyond the training samples', in log2.
        """
        return _distances(self._deviations(values, noise)) > self.radius

    def shifted(self, values: Floats) -> Flags:
        """Samples whose markers are all too high or too low, by 4.5 SDs."""
        return np.abs(self._shifts(self._deviations(values))) > 4.5 * self.shift_spread

    def shifted_together(self, values: Floats) -> bool:
        """The same for their mean, where the limit falls towards 0.6 SDs for many samples."""
        limit = self.shift_spread * (0.6 + 3.9 / np.sqrt(len(values)))
        return bool(abs(self._shifts(self._deviations(values)).mean()) > limit)

    def levelled(self, values: Floats, shift_sd: Floats | float) -> Levelled:
        """Allow that each sample is shifted as a whole, by a normal amount with that SD in log2."""
        deviations, direction = self._deviations(values), self._direction(values)
        along = np.einsum("skm,sm->sk", deviations, direction)
        precision = (direction**2).sum(axis=1) + 1 / np.square(shift_sd)
        shifts = along / precision[:, None]
        chances = probabilities(along * shifts - _misfits(deviations), 0.5)
        return Levelled(values - (chances * shifts).sum(axis=1)[:, None] * self.doubling, chances)

    def _deviations(self, values: Floats, noise: Floats | float = 0) -> Floats:
        """Samples x classes x markers, in independent SDs."""
        spreads = np.hypot(self.spreads, np.reshape(noise, (-1, 1, 1)) * self.doubling)
        deviations = values[:, None] - self.centres
        deviations /= spreads
        np.copyto(deviations, 0, where=np.isnan(values)[:, None])
        return self._whitened(deviations)

    def _direction(self, values: Floats) -> Floats:
        """The deviations that a doubling of each sample would cause."""
        return self._whitened(np.where(np.isnan(values), 0, self.doubling / self.spreads))

    def _whitened(self, deviations: Floats) -> Floats:
        return np.asarray(deviations @ np.linalg.inv(self.root).T)

    def _shifts(self, deviations: Floats) -> Floats:
        """How much better a sample fits a class if one constant is taken from all of its markers.

        On a log scale, that constant is a change of intensity. This is the signed root of the
        likelihood-ratio statistic, which is about standard normal if there is no change.
        """
        direction = self._whitened(self.doubling / self.spreads)
        along = deviations @ direction / np.linalg.norm(direction)
        misfits = _misfits(deviations)
        shifted = misfits - along**2
        # With one marker every class fits once shifted, so a trace of the misfit picks the nearest.
        best = (shifted + 1e-9 * misfits).argmin(axis=1)
        gain = np.maximum(misfits.min(axis=1) - shifted.min(axis=1), 0)
        return np.asarray(np.sign(along[np.arange(len(best)), best]) * np.sqrt(gain))


def _misfits(deviations: Floats) -> Floats:
    return np.asarray(np.einsum("skm,skm->sk", deviations, deviations))


def _distances(deviations: Floats) -> Floats:
    """Each sample's root mean square deviation from the nearest class."""
    return np.asarray(np.sqrt(_misfits(deviations).min(axis=1) / deviations.shape[2]))


def clouds(values: Floats, codes: Ints, sd: Floats) -> tuple[Floats, Floats]:
    """The class means, and each gene's SD around them."""
    centres = class_means(values, codes)
    return centres, np.maximum((values - centres[codes]).std(axis=0), _LEAST_SPREAD * sd)


def class_means(values: Floats, codes: Ints) -> Floats:
    members = codes == np.arange(codes.max() + 1)[:, None]
    return np.asarray(members @ values / members.sum(axis=1, keepdims=True))
