"""Bring each sample onto the training scale by itself: by its profile, its reference genes, or
the balance of its markers.
"""

from typing import TYPE_CHECKING

import numpy as np

from markerscope.markers.panel.calling.assay import Assay
from markerscope.markers.panel.calling.matching import NewSamples
from markerscope.markers.panel.calling.placing import Placed, scale_of
from markerscope.markers.panel.reference import FEWEST_IN_PROFILE, Aligned
from markerscope.preparation.logarithm import Logarithm
from markerscope.preparation.scale import Scale, detect_scale
from markerscope.records import Floats, Ints

if TYPE_CHECKING:
    from markerscope.markers.panel.model import Panel

# SDs in log2: of a sample's overall level with nothing to check it by, and if it is plainly off.
USUAL_SHIFT, ANY_SHIFT = 1.0, 10.0
# The SD, in log2, of the differences between qPCR assays and what arrays or sequencing measure.
_OTHER_ASSAY = 1.0
# Below this correlation with the typical sample, a profile has lost its genes' levels.
_UNANCHORED = 0.25
# With less noise than this, in log2, a sample was measured as the training samples were.
_SAME_LABORATORY = 0.25
_FARTHEST = 100  # In log2. Intensities that are said to be logs must not overflow.


def place_alone(panel: Panel, new: NewSamples, assay: Assay, scale: Scale | None) -> Placed:
    reference, placed = panel.reference, Placed.of(np.empty((len(new.samples), len(panel.genes))))
    enough = FEWEST_IN_PROFILE if panel.signature else np.inf
    pairs = zip(new.values, new.samples, strict=True)
    whole = np.array([reference.holds_profile(sample, name, enough) for sample, name in pairs])
    cycles = _are_cycles(panel, new, scale)
    for row in np.flatnonzero(whole):
        aligned = reference.align_profile(new.values[row], cycles=cycles)
        placed.values[row] = assay.as_markers(aligned.values[assay.columns])
        placed.rescaled[row] = aligned.rescaled
        judged = judge_profile(panel, new.values[row], aligned)
        placed.foreign[row], placed.adrift[row], placed.noise[row] = judged
    if len(rows := np.flatnonzero(~whole)):
        complete = new.present[~np.isnan(reference.typical)].all()
        as_trained = scale in (None, reference.scale) and cycles == (reference.scale == "ct")
        if as_trained and (complete or not (panel.signature or reference.scale == "counts")):
            _place_as_trained(panel, new, assay, rows, placed)
        else:
            scale = scale or scale_of(new, reference, assay.columns)
            _place_few(panel, new, assay, rows, scale, placed)
    return placed


def judge_profile(panel: Panel, sample: Floats, aligned: Aligned) -> tuple[bool, bool, float]:
    """Whether it is foreign, whether it is adrift, and its noise."""
    reference, signature = panel.reference, panel.signature
    if signature is None:
        foreign = reference.is_foreign(aligned)
        return foreign, aligned.unmappable or (foreign and aligned.rescaled), 0
    levels = np.where(np.isnan(sample), np.nan, reference.levels(aligned.values))
    typical = reference.levels(reference.typical)
    if not reference.is_anchored:
        uncentred = _share_negative(sample) < _share_negative(reference.typical) / 5
        # Ratios keep a trace of the genes' levels, which could lend noise an order either way.
        around_means = signature.deviations(levels, typical * 0)
        foreign = signature.lacks_order(levels) or signature.lacks_order(around_means)
        return foreign, uncentred or (foreign and aligned.unmappable), 0
    if aligned.correlation < _UNANCHORED:
        return True, True, 0
    noise = signature.noise(levels, typical)
    foreign = signature.has_other_levels(levels, typical)
    if noise < _SAME_LABORATORY and not aligned.rescaled:
        foreign = foreign or signature.lacks_order(signature.deviations(levels, typical))
    return foreign, False, noise


def _share_negative(values: Floats) -> float:
    return float((values[~np.isnan(values)] < 0).mean())


def _are_cycles(panel: Panel, new: NewSamples, scale: Scale | None) -> bool:
    if scale or panel.reference.scale == "ct":
        return (scale or "ct") == "ct"
    return detect_scale(new.values[:, new.present]).scale == "ct"


def _place_as_trained(
    panel: Panel, new: NewSamples, assay: Assay, rows: Ints, placed: Placed
) -> None:
    """Too few genes to map, but all that the training data's preparation needs."""
    values = assay.as_markers(panel.reference.preparation.apply(new.values[rows])[:, assay.columns])
    placed.values[rows] = values
    placed.adrift[rows] = assay.envelope.shifted(values) | assay.envelope.shifted_together(values)


def _place_few(
    panel: Panel, new: NewSamples, assay: Assay, rows: Ints, scale: Scale, placed: Placed
) -> None:
    """The markers, and perhaps reference genes."""
    reference, envelope = panel.reference, assay.envelope
    as_trained = scale == reference.scale and not reference.is_unlogged
    logarithm = reference.preparation.logarithm if as_trained else Logarithm.fixed(scale)
    block = new.values[np.ix_(rows, assay.columns)]
    levels = logarithm.bare(block.copy())
    offsets, placed.noise[rows] = _by_reference_genes(panel, new.values[rows], logarithm)
    if (scale == "ct") != (reference.scale == "ct"):
        placed.noise[rows] = np.maximum(placed.noise[rows], _OTHER_ASSAY)
    unchecked = np.isnan(offsets)
    # Counts and cycles depend on how much RNA went in, so that their level says nothing.
    has_level = scale == reference.scale and not (logarithm.counts or logarithm.cycles)
    roughly = np.nan_to_num(_mean_of_finite(levels - reference.levels(assay.middles)))
    offsets = np.where(unchecked, 0 if has_level else roughly, offsets).clip(-_FARTHEST, _FARTHEST)
    if as_trained:
        values = reference.preparation.apply_to(block, np.exp2(-offsets), assay.columns)
    elif scale == reference.scale:
        values = block * np.exp2(-offsets)[:, None]
    else:
        values = reference.from_levels(np.minimum(levels - offsets[:, None], _FARTHEST))
    undetected = ~np.isfinite(values) & (np.isinf(levels) | logarithm.cycles)
    lowest = assay.middles - 2 * envelope.width / np.abs(assay.slopes)
    values = assay.as_markers(np.where(undetected, lowest, values))
    off_scale = envelope.shifted(values) | (not has_level)
    placed.values[rows] = values
    placed.rescaled[rows] = np.where(unchecked, off_scale, not has_level)
    placed.shift[rows] = np.where(unchecked, np.where(off_scale, ANY_SHIFT, USUAL_SHIFT), 0)
    if unchecked.any():
        placed.notes.append(
            "With no reference genes, a sample's overall level cannot be checked, and the "
            "confidence allows for that."
        )


def _by_reference_genes(
    panel: Panel, values: Floats, logarithm: Logarithm
) -> tuple[Floats, Floats]:
    """Each sample's offset from the training level, or NaN, and how far the genes disagree."""
    genes = panel.reference_genes
    levels = logarithm.bare(values[:, [gene.column for gene in genes]])
    offsets = levels - [gene.level for gene in genes]
    shared, counts = _mean_of_finite(offsets), np.isfinite(offsets).sum(axis=1)
    variance = _mean_of_finite((offsets - shared[:, None]) ** 2)
    variance *= counts / np.maximum(counts - 1, 1)
    usual = 2 * max((gene.spread for gene in genes), default=0) ** 2
    return shared, np.sqrt(np.fmax(variance - usual, 0))


def _mean_of_finite(values: Floats) -> Floats:
    finite = np.isfinite(values)
    counts = np.where(finite.any(axis=1), finite.sum(axis=1), np.nan)
    return np.asarray(values.sum(axis=1, where=finite) / counts)
