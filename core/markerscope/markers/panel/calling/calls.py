"""From new samples to calls, each with a confidence that allows for how it was measured."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from markerscope.errors import InputError, listed
from markerscope.markers.panel.calling.alone import ANY_SHIFT, place_alone
from markerscope.markers.panel.calling.assay import Assay
from markerscope.markers.panel.calling.matching import NewSamples
from markerscope.markers.panel.calling.placing import USUAL_CT, Placed, scale_of
from markerscope.markers.panel.calling.rehearsal import Conditions, Rehearsal
from markerscope.markers.panel.calling.together import known_rows, place_by_known, place_mixed
from markerscope.markers.panel.confidence import probabilities
from markerscope.preparation.scale import Scale
from markerscope.records import Flags, Floats, Ints

if TYPE_CHECKING:
    from markerscope.markers.panel.model import Panel

Way = Literal["alone", "mixed", "known"]

# Shares of its lead over guessing that a panel must keep: to be used at all, and to be proof
# against a shift of all its markers.
_USABLE, _SHIFT_PROOF = 0.5, 0.75
_NOISE_STEP = 0.125
_OTHER_LABORATORY = 0.5  # The noise, in log2, from which on that is worth saying.
# The chance that a panel says nothing in another laboratory, which no single sample can show.
_FAILS_TO_CARRY_OVER = 0.1
# A call is in doubt if allowing for a shift leaves it less likely than this, and by this much.
_SETTLED, _SWAYED = 0.85, 0.1


class CannotCallAlone(InputError):
    """The samples' scale cannot be told from their class. A mixed batch or known samples can."""

    def __init__(self, doubt: str) -> None:
        super().__init__(
            f"{doubt} If they are one batch that holds every class, say so with cohort='mixed'. "
            "Otherwise give the classes of a few of them, as known={sample: class}."
        )
        self.doubt = doubt


@dataclass(frozen=True, eq=False)
class Calls:
    """All that a panel makes of some new samples."""

    way: Way
    table: pd.DataFrame  # call, confidence, unlike_training, rescaled
    codes: Ints  # each call's position among the panel's classes
    chances: Floats  # samples x classes
    doubts: tuple[str, ...]  # why each sample is flagged, or ""
    known: Mapping[str, str]
    expected_accuracy: float  # for the median sample, with the markers that it had
    notes: tuple[str, ...]


def call_samples(
    panel: Panel, new: NewSamples, way: Way, known: Mapping[Any, Any], scale: Scale | None
) -> Calls:
    if scale in (None, "ct") and _took_cycles_for_logs(panel):
        scale = "log"
    assay = Assay.of(
        panel.columns, panel.envelope, panel.stand_ins, _measured(panel, new, way, scale)
    )
    likely = np.mean(panel.interval or min(panel.nested_score, 0.98))
    rehearsal = Rehearsal(panel.model, panel.envelope, assay, panel.nested_score, float(likely))
    absent = list(_on_absent_markers(panel, assay, rehearsal))
    names, classes = list(map(str, known)), panel.codes_of(known.values())
    if way == "alone":
        placed = place_alone(panel, new, assay, scale)
        _refuse_adrift(panel, new, assay, placed, rehearsal)
    else:
        scale = scale or scale_of(new, panel.reference, assay.columns)
        if way == "mixed":
            placed = place_mixed(panel, new, assay, scale)
        else:
            placed = place_by_known(panel, new, assay, scale, known_rows(new, names), classes)
    outlooks = [rehearsal.outlook(it) for it in _conditions(panel, assay, placed)]
    certainty = placed.certainty * np.array([outlook.certainty for outlook in outlooks])
    codes, chances, swayed = _decide(panel, assay, placed, certainty)
    hopeless = np.array([outlook.lead_kept < _USABLE / 2 for outlook in outlooks])
    doubts = _doubts(assay, placed, way, hopeless, swayed)
    # The panel knows nothing of such samples, however far on one side of its rule they fall.
    unknowable = (placed.foreign | placed.adrift) & bool(panel.signature)
    confidence = chances[np.arange(len(codes)), codes]
    columns = {
        "call": panel.as_labels(codes),
        "confidence": np.where(unknowable, 1 / len(panel.labels), confidence),
        "unlike_training": doubts != "",
        "rescaled": placed.rescaled,
    }
    expected = float(np.median([outlook.accuracy for outlook in outlooks]))
    notes = [*absent, *placed.notes, *_on_noise(panel, placed, expected)]
    if missed := list(np.array(names)[codes[known_rows(new, names)] != classes]):
        notes.append(f"Known sample {listed(missed)} is called as another class than you gave.")
    return Calls(
        way=way,
        table=pd.DataFrame(columns, index=pd.Index(new.samples, name="sample")),
        codes=codes,
        chances=chances,
        doubts=tuple(doubts.tolist()),
        known={name: panel.classes[code] for name, code in zip(names, classes, strict=True)},
        expected_accuracy=expected,
        notes=tuple(notes),
    )


def _took_cycles_for_logs(panel: Panel) -> bool:
    """A version-1 panel may have learned Ct values as they stand, and must get them so again."""
    reference = panel.reference
    as_high = np.nanmedian(reference.typical) > USUAL_CT[0]
    return bool(panel.signature is None and reference.scale == "log" and as_high)


def _measured(panel: Panel, new: NewSamples, way: Way, scale: Scale | None) -> Flags:
    """The genes that are there. One that is empty throughout, as a row of the template, is not."""
    highest, floors = np.fmax.reduce(new.values), panel.reference.preparation.floors
    if way == "mixed" and (varies := highest > np.fmin.reduce(new.values)).any():
        return np.asarray(varies)
    may_be_undetected = floors is not None or "ct" in (scale, panel.reference.scale)
    if way == "alone" and (may_be_undetected or len(new.samples) == 1 or not panel.signature):
        return new.present
    return np.asarray(~np.isnan(highest))


def _on_absent_markers(panel: Panel, assay: Assay, rehearsal: Rehearsal) -> Iterator[str]:
    """Say what is done about them and what it costs, or refuse if too little is left."""
    left_out = np.flatnonzero(assay.left_out).tolist()
    if not (left_out or assay.replaced):
        return
    absent = [panel.names[marker] for marker in sorted([*left_out, *assay.replaced])]
    too_few = 2 * len(left_out) > len(panel.genes)
    if too_few or (outlook := rehearsal.outlook(Conditions(tuple(left_out)))).lead_kept < _USABLE:
        raise InputError(
            f"The new samples lack {len(absent)} of the panel's {len(panel.genes)} markers, and "
            f"too little of it remains: {listed(absent, 20)}. Add them by symbol, Entrez ID, "
            "Ensembl ID or the training data's names, or give a probe map."
        )
    steps = [
        f"{mate.symbol or panel.reference.genes[mate.column]} stands in for {panel.names[marker]}"
        for marker, mate in assay.replaced.items()
    ]
    steps += [f"{panel.names[marker]} is left out" for marker in left_out]
    cost = f"falls from {panel.nested_score:.0%} to about {outlook.accuracy:.0%}"
    if f"{outlook.accuracy:.0%}" == f"{panel.nested_score:.0%}":
        cost = f"stays at about {outlook.accuracy:.0%}"
    yield (
        f"The new samples lack {len(absent)} of the {len(panel.genes)} markers: "
        f"{'; '.join(steps)}. The balanced accuracy to expect {cost}."
    )


def _refuse_adrift(
    panel: Panel, new: NewSamples, assay: Assay, placed: Placed, rehearsal: Rehearsal
) -> None:
    """Ask for another way, unless most samples can be called. The others are then flagged."""
    doubt = (
        "cannot be mapped onto the scale of the training data, as happens with noise, or when only "
        "one of the two is centred gene by gene"
    )
    if (unchecked := placed.shift > 0).any():
        left_out = tuple(np.flatnonzero(assay.left_out).tolist())
        if rehearsal.outlook(Conditions(left_out, shift=ANY_SHIFT)).lead_kept < _SHIFT_PROOF:
            together = assay.envelope.shifted_together(placed.values[unchecked])
            placed.adrift |= unchecked & ((placed.shift == ANY_SHIFT) | together)
            doubt = (
                "are not on the scale of the training data, and with these markers alone a "
                "sample's overall level cannot be told from its class"
            )
    if (noisy := placed.noise > 0).any() and not placed.adrift.any():
        kept = [rehearsal.outlook(it).lead_kept for it in _conditions(panel, assay, placed)]
        placed.adrift |= noisy & ~placed.foreign & (np.array(kept) < _USABLE / 2)
        doubt = "were measured too differently from the training data for these markers"
    if placed.adrift.mean() > 0.5:
        samples = listed(np.array(new.samples)[placed.adrift], 3)
        raise CannotCallAlone(f"The new samples ({samples}) {doubt}. None can be called alone.")


def _conditions(panel: Panel, assay: Assay, placed: Placed) -> list[Conditions]:
    # In a version-1 panel an empty cell costs no confidence, so that its calls stay as they were.
    lacking = np.isnan(placed.values) & (assay.left_out | bool(panel.signature))
    noises = np.round(placed.noise / _NOISE_STEP) * _NOISE_STEP
    return [
        Conditions(tuple(np.flatnonzero(markers).tolist()), float(noise))
        for markers, noise in zip(lacking, noises, strict=True)
    ]


def _decide(
    panel: Panel, assay: Assay, placed: Placed, certainty: Floats
) -> tuple[Ints, Floats, Flags]:
    """The calls, their probabilities, and which of them a shift could well overturn."""
    envelope, rows = assay.envelope, np.flatnonzero(placed.shift)
    unshifted = envelope.levelled(placed.values[rows], 1e-9).chances
    placed.values[rows], allowing = envelope.levelled(placed.values[rows], placed.shift[rows])
    # A marker without a value must favour no class. Version 1 gave it the training mean.
    blank = np.isnan(placed.values) & (assay.left_out | bool(panel.signature))
    values = np.where(blank, envelope.middle, placed.values)
    codes = panel.model.calls(values)
    scores = panel.model.scores(values, len(panel.labels))
    chances = probabilities(scores * certainty[:, None], panel.sharpness)
    failing = _FAILS_TO_CARRY_OVER * np.minimum(placed.noise / _OTHER_LABORATORY, 1)[:, None]
    chances += failing * (1 / len(panel.labels) - chances)
    called = np.arange(len(rows)), codes[rows]
    weaker = allowing[called] < chances[rows, codes[rows]]
    agreed = (allowing.argmax(axis=1) == codes[rows])[:, None]
    chances[rows[weaker]] = np.where(agreed, allowing, 1 / len(panel.labels))[weaker]
    swayed = np.zeros(len(codes), dtype=bool)
    swayed[rows] = allowing[called] < np.minimum(_SETTLED, unshifted.max(axis=1) - _SWAYED)
    return codes, chances, swayed


def _doubts(
    assay: Assay, placed: Placed, way: Way, hopeless: Flags, swayed: Flags
) -> NDArray[np.str_]:
    """The first reason to doubt each call, if there is any."""
    # Calibration scales a marker by its whole SD, however little of that lies between the classes.
    spreads = assay.envelope.width / np.sqrt(max(placed.certainty, 0.5))
    widened = assay.envelope.model_copy(update={"spreads": spreads})
    bounds = assay.envelope if way == "alone" else widened
    flags = {
        "Another tissue, or noise": placed.foreign,
        "Cannot be called alone": placed.adrift | hopeless,
        "Lacks a marker's value": np.isnan(placed.values[:, ~assay.left_out]).any(axis=1),
        "Outside every class": bounds.excludes(placed.values, placed.noise),
        "Hinges on its overall level": swayed,
    }
    return np.select(list(flags.values()), list(flags), "")


def _on_noise(panel: Panel, placed: Placed, expected: float) -> Iterator[str]:
    if np.median(placed.noise) >= _OTHER_LABORATORY and placed.foreign.mean() < 0.5:
        yield (
            "These samples were measured otherwise than the training data. Called alone, expect "
            f"a balanced accuracy of {expected:.0%} at best. Calling them as a mixed batch, or "
            "beside a few samples of known class, is more reliable."
        )
