"""Bring a batch onto the training scale as a whole: by its mix of classes, or by known samples.

Either takes away each marker's own offset, which no single sample can show.
"""

from typing import TYPE_CHECKING

import numpy as np

from markerscope.errors import InputError, listed
from markerscope.markers.panel.calling.alone import judge_profile
from markerscope.markers.panel.calling.assay import Assay
from markerscope.markers.panel.calling.matching import NewSamples
from markerscope.markers.panel.calling.placing import Placed
from markerscope.markers.panel.confidence import probabilities
from markerscope.markers.panel.envelope import Envelope
from markerscope.markers.panel.reference import FEWEST_IN_PROFILE
from markerscope.preparation.chain import Prepared
from markerscope.preparation.logarithm import Logarithm
from markerscope.preparation.scale import Scale
from markerscope.preparation.scaling import fill_gaps
from markerscope.records import Flags, Floats, Ints

if TYPE_CHECKING:
    from markerscope.markers.panel.model import Panel

_FEWEST_IN_MIX = 2  # samples for each class
_ROUNDS = 10
# With fewer genes than this many for each marker, the markers would sway a sample's median.
_GENES_PER_MARKER = 5
# Below this share of the differences between the training classes, the batch does not show them.
_LEAST_CONTRAST = 0.45
_FULL_CONTRAST = 0.8  # Markers always differ somewhat less than in the samples that chose them.
_GAINS = (0.25, 4)


def place_mixed(panel: Panel, new: NewSamples, assay: Assay, scale: Scale) -> Placed:
    """Give each marker the mean and SD that it had in an even mix of the training classes.

    The batch is seldom even, so its samples are weighted by their calls, until those settle.
    """
    envelope, fewest = assay.envelope, _FEWEST_IN_MIX * len(panel.labels)
    if len(new.samples) < fewest:
        raise InputError(
            f"A mixed batch needs at least {fewest} samples, with some of every class, and this "
            f"has {len(new.samples)}. Call each sample alone, or name samples of known class."
        )
    placed, shares = _levels(panel, new, assay, scale, None), np.ones((len(new.samples), 1))
    levels = placed.values
    for _ in range(_ROUNDS):
        weights = (shares / np.maximum(shares.sum(axis=0), 1)).sum(axis=1)
        centred = levels - _mean(levels, weights)
        sd = np.sqrt(_mean(centred**2, weights))
        placed.values = envelope.middle + centred * envelope.width / np.where(sd > 1e-9, sd, np.nan)
        filled = np.where(np.isnan(placed.values), envelope.middle, placed.values)
        shares = probabilities(panel.model.scores(filled, len(panel.labels)), panel.sharpness)
    if _contrast(filled, panel.model.calls(filled), envelope) < _LEAST_CONTRAST:
        placed.foreign[:] = True
        placed.notes.append(
            "The markers do not rise and fall together in this batch as they did between the "
            "classes. It may hold only one class, or the panel may not apply to it."
        )
    return placed


def place_by_known(
    panel: Panel, new: NewSamples, assay: Assay, scale: Scale, rows: Ints, codes: Ints
) -> Placed:
    """Move each marker until the known samples lie on their classes. One class is enough."""
    envelope, placed = assay.envelope, _levels(panel, new, assay, scale, rows)
    weights = 1 / np.bincount(codes)[codes]
    doubling = panel.reference.doubling(assay.middles) * np.abs(assay.slopes)
    centred = (placed.values - _mean(placed.values[rows], weights)) * doubling
    expected = envelope.centres[codes]
    middle, several = _mean(expected, weights), len(np.unique(codes)) > 1
    if several:  # Platforms differ in how much they compress fold changes.
        variances = _mean((expected - middle) ** 2, weights) + envelope.spreads**2
        ratio = np.nanmean(_mean(centred[rows] ** 2, weights) / variances)
        centred /= np.clip(np.sqrt(ratio), *_GAINS)
    placed.values = middle + centred
    # The known samples' own scatter is now part of every offset.
    placed.certainty = 1 / (1 + (weights**2).sum() / weights.sum() ** 2)
    if several:
        filled = np.where(np.isnan(placed.values[rows]), expected, placed.values[rows])
        contrast = _contrast(filled, codes, envelope)
        placed.certainty *= float(np.clip(contrast / _FULL_CONTRAST, 0, 1))
        if contrast < _LEAST_CONTRAST / 2:
            placed.foreign[:] = True
            placed.notes.append(
                "The known samples do not differ as the training classes did. Check their classes, "
                "and whether the values are Ct values."
            )
    return placed


def _levels(panel: Panel, new: NewSamples, assay: Assay, scale: Scale, rows: Ints | None) -> Placed:
    """The markers' log2 levels, comparable within the batch. A stand-in is turned as its marker."""
    enough = FEWEST_IN_PROFILE
    pairs = zip(new.values, new.samples, strict=True)
    whole = np.array(
        [panel.reference.holds_profile(sample, name, enough) for sample, name in pairs]
    )
    controls = _control_values(panel, new)
    many = new.present.sum() >= (enough if controls.size else _GENES_PER_MARKER * len(panel.genes))
    if many:
        levels = np.full_like(new.values, np.nan)
        levels[:, new.present] = Prepared.of(new.values[:, new.present], scale, rows).take()
        placed = Placed.of(levels[:, assay.columns])
        placed.foreign = _foreign(panel, new, levels, whole, scale)
    else:
        amounts = np.zeros((len(new.samples), 1))
        if controls.size:
            amounts = fill_gaps(_logged(controls, scale, amounts)).mean(axis=1, keepdims=True)
        placed = Placed.of(_logged(new.values[:, assay.columns], scale, amounts))
        if controls.size:
            placed.foreign[:] = np.isnan(controls).all(axis=1)
        elif scale in ("ct", "counts"):
            placed.notes.append(
                "There are no reference genes, so every sample is taken to hold the same amount "
                "of RNA. Add them if it does not."
            )
    placed.values = np.where(assay.left_out, np.nan, placed.values * np.sign(assay.slopes))
    placed.rescaled[:] = True
    return placed


def _control_values(panel: Panel, new: NewSamples) -> Floats:
    """Those of the panel's reference genes or else of the usual ones, where any were measured."""
    suggested = new.values[:, [gene.column for gene in panel.reference_genes]]
    measured = [it[:, ~np.isnan(it).all(axis=0)] for it in (suggested, new.housekeepers)]
    return max(measured, key=np.size)


def _logged(values: Floats, scale: Scale, amounts: Floats) -> Floats:
    """Over each sample's amount. What qPCR did not detect lies a cycle below the gene's lowest."""
    levels = Logarithm.fixed(scale).apply(values.copy(), np.ones(len(values))) - amounts
    return np.where(np.isnan(levels) & (scale == "ct"), np.fmin.reduce(levels) - 1, levels)


def _foreign(panel: Panel, new: NewSamples, levels: Floats, whole: Flags, scale: Scale) -> Flags:
    """By its levels where both sides have kept those, and else by how its genes move together."""
    foreign = np.zeros(len(whole), dtype=bool)
    if panel.signature is None:
        return foreign
    means = _mean(levels, np.ones(len(levels)))
    for row in np.flatnonzero(whole):
        aligned = panel.reference.align_profile(new.values[row], cycles=scale == "ct")
        foreign[row], adrift, _ = judge_profile(panel, new.values[row], aligned)
        if adrift or not panel.reference.is_anchored:
            foreign[row] = panel.signature.lacks_order(levels[row] - means)
    return foreign


def _mean(values: Floats, weights: Floats) -> Floats:
    """Of each column, over the rows that have a value."""
    totals = weights @ ~np.isnan(values)
    return np.asarray(weights @ np.nan_to_num(values) / np.where(totals > 0, totals, np.nan))


def _contrast(values: Floats, codes: Ints, envelope: Envelope) -> float:
    """The differences between those classes' means, as a share of what they were in training."""
    present = np.unique(codes)
    seen = np.array([values[codes == code].mean(axis=0) for code in present]) / envelope.width
    expected = envelope.centres[present] / envelope.width
    seen, expected = seen - seen.mean(axis=0), expected - expected.mean(axis=0)
    measured = np.ptp(values, axis=0) > 0
    return float((seen * expected).sum() / max((expected[:, measured] ** 2).sum(), 1e-12))


def known_rows(new: NewSamples, names: list[str]) -> Ints:
    positions = {name: row for row, name in enumerate(new.samples)}
    if absent := [name for name in names if name not in positions]:
        raise InputError(
            f"Sample {listed(absent)} has a known class but is not among the new samples "
            f"({listed(new.samples, 3)}). Measure the known samples with the others, in one table."
        )
    return np.array([positions[name] for name in names], dtype=np.int64)
