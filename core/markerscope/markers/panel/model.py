"""A marker panel that can be saved, and applied to new samples."""

import json
import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import Field, ValidationError, model_serializer, model_validator

from markerscope.design.columns import one_spelling
from markerscope.errors import InputError, listed
from markerscope.markers.panel import file
from markerscope.markers.panel.calling.calls import Calls, call_samples
from markerscope.markers.panel.calling.matching import as_table, match_samples
from markerscope.markers.panel.confidence import fit_sharpness
from markerscope.markers.panel.envelope import Envelope
from markerscope.markers.panel.further_genes import (
    ReferenceGene,
    StandIn,
    choose_reference_genes,
    choose_stand_ins,
)
from markerscope.markers.panel.reference import Reference
from markerscope.markers.panel.rule import MarkerModel
from markerscope.markers.panel.signature import Signature, judged_rows
from markerscope.preparation.scale import SCALE_LABELS, Scale
from markerscope.preparation.scaling import fill_gaps
from markerscope.records import Floats, Ints, Record, first_problem
from markerscope.statistics.evaluation import Evaluation
from markerscope.study.cohort import Cohort
from markerscope.study.model import Study

_LOG = logging.getLogger("markerscope")


class Panel(Record):
    """Markers, their preparation and their classifier. See docs/calling.md."""

    study_name: str
    genes: tuple[str, ...] = Field(min_length=1)
    symbols: tuple[str, ...]  # "" where unknown
    labels: tuple[str | bool | int | float, ...] = Field(min_length=2)
    nested_score: float = Field(ge=0, le=1)
    chance: float = Field(gt=0, lt=1)
    by_hand: bool
    model: MarkerModel
    sharpness: float = Field(ge=0, allow_inf_nan=False)  # see `fit_sharpness`
    envelope: Envelope
    reference: Reference

    # A version-1 file has none of these.
    interval: tuple[float, float] | None = None
    beats_chance: bool | None = None
    confounder: str | None = None  # a batch that coincided with the class
    concerns: tuple[str, ...] = ()
    signature: Signature | None = None
    stand_ins: tuple[StandIn, ...] = ()
    reference_genes: tuple[ReferenceGene, ...] = ()

    @model_validator(mode="before")
    @classmethod
    def _from_file(cls, given: Any) -> Any:
        return file.fields_of(given) if isinstance(given, dict) and "format" in given else given

    @model_validator(mode="after")
    def _check_parts(self) -> Self:
        parts = (self.genes, set(self.genes), self.symbols, self.envelope.spreads)
        if any(len(part) != self.model.classifier.n_genes for part in parts):
            raise ValueError("its parts disagree on the number of genes")
        columns = [it.column for it in self.stand_ins] + [it.column for it in self.reference_genes]
        columns += self.signature.columns.tolist() if self.signature else []
        if self.columns.min() < 0 or max(columns, default=0) >= len(self.reference.genes):
            raise ValueError("its reference lacks some of its genes")
        if any(mate.marker >= len(self.genes) for mate in self.stand_ins):
            raise ValueError("a stand-in has no marker")
        sizes = {len(self.envelope.centres), *(len(mate.centres) for mate in self.stand_ins)}
        classes = list(range(len(self.labels)))
        if sorted(self.model.classes) != classes or sizes != {len(classes)}:
            raise ValueError("its parts disagree on the classes")
        return self

    @classmethod
    def fit(
        cls,
        cohort: Cohort,
        model: MarkerModel,
        columns: Ints,
        *,
        genes: pd.DataFrame,
        study_name: str,
        mates: Sequence[Ints],
        held_out: Floats,
        nested: Evaluation,
        beats_chance: bool,
        by_hand: bool,
        concerns: Sequence[str] | None = None,
        as_read: bool = False,
    ) -> Self:
        """The panel that applies `model` to those `columns` of the cohort.

        `mates` has each marker's cluster mates as columns, the best first. `held_out` has the
        nested validation's scores, as repeats x samples x classes.
        """
        prepared, codes = cohort.prepared(as_read=as_read), cohort.design.codes
        rows, symbols = judged_rows(codes, cohort.prints), genes["symbol"].tolist()
        values, entrez = prepared.take(rows), genes["entrez"].tolist()
        reference = Reference.of(values, cohort.genes, prepared.preparation, cohort.scale, entrez)
        stand_ins = choose_stand_ins(prepared, codes, columns, mates, symbols)
        free = prepared.usable.copy()
        free[[*columns, *(mate.column for mate in stand_ins)]] = False
        levels = fill_gaps(reference.levels(values))
        typical = reference.levels(reference.typical)
        doubling = reference.doubling(model.scaling.mean)
        return cls(
            study_name=study_name,
            genes=tuple(cohort.genes[column] for column in columns),
            symbols=tuple(symbols[column] for column in columns),
            labels=tuple(
                it if isinstance(it, int | float) else str(it) for it in cohort.design.labels
            ),
            nested_score=nested.balanced_accuracy,
            interval=nested.interval,
            chance=nested.chance,
            beats_chance=beats_chance,
            concerns=tuple(cohort.concerns if concerns is None else concerns),
            confounder=cohort.design.confounder,
            by_hand=by_hand,
            model=model,
            sharpness=fit_sharpness(held_out, codes),
            envelope=Envelope.of(prepared.take(columns=columns), codes, model.scaling, doubling),
            reference=reference,
            signature=Signature.of(
                levels, codes[rows], typical, prepared.usable, anchored=reference.is_anchored
            ),
            stand_ins=stand_ins,
            reference_genes=choose_reference_genes(
                levels, codes[rows], symbols, free, anchored=reference.is_anchored
            ),
        )

    @property
    def classes(self) -> tuple[str, ...]:
        return tuple(map(str, self.labels))

    @property
    def names(self) -> tuple[str, ...]:
        """The markers by symbol, where they have one."""
        return tuple(symbol or gene for gene, symbol in zip(self.genes, self.symbols, strict=True))

    @property
    def cautions(self) -> list[str]:
        """All that was said against the panel when it was found."""
        beats = self.nested_score > self.chance if self.beats_chance is None else self.beats_chance
        if beats or self.confounder:
            return list(self.concerns)
        verdict = "In its own study this panel did no better than chance. Do not rely on its calls."
        return [verdict, *self.concerns]

    @property
    def columns(self) -> Ints:
        """The markers' positions among the training genes."""
        return np.asarray(pd.Index(self.reference.genes).get_indexer(self.genes), dtype=np.int64)

    @property
    def expected_genes(self) -> list[str]:
        """Names that new samples' genes may have, by which a file's layout is told."""
        names = (*self.reference.genes, *self.reference.entrez, *self._symbols().values())
        return [name for name in names if name]

    def predict(self, X: Any, **options: Any) -> NDArray[Any]:
        """A label for each sample, of the type that the training labels had. See `call`."""
        return self.as_labels(self.examine(X, **options).codes)

    def call(self, X: Any, **options: Any) -> pd.DataFrame:
        """Each sample's call, its confidence, and whether to doubt it. See `examine`.

        What there is to say about the calls is logged, and kept in the table's `attrs["notes"]`.
        """
        calls = self.examine(X, **options)
        calls.table.attrs["notes"] = [*calls.notes, *self.cautions]
        for note in calls.table.attrs["notes"]:
            _LOG.warning(note)
        return calls.table

    def assess(self, X: Any, **options: Any) -> tuple[Ints, Floats]:
        """Each sample's call as a position in `labels`, and its probability for every class."""
        calls = self.examine(X, **options)
        return calls.codes, calls.chances

    def examine(
        self,
        X: Any,
        *,
        cohort: Literal["mixed"] | None = None,
        known: Mapping[Any, Any] | pd.Series | None = None,
        scale: Scale | None = None,
        probe_map: pd.DataFrame | None = None,
    ) -> Calls:
        """Call the samples (rows) of `X`, by default each on its own.

        With `cohort="mixed"`, `X` is one batch that holds every class. `known` gives the classes
        of some of its samples, by name, to calibrate on. By default the values tell `scale`.

        `X` is a `Study`, or a DataFrame under any gene identifiers. An array holds all the training
        data's genes in their order or, if it is narrower, the markers in the order of `genes`.
        Raises `CannotCallAlone`, an `InputError`, where one of the other two ways is needed.
        """
        _check_options(cohort, known, scale)
        if isinstance(X, Study):
            probe_map = X.probe_map if probe_map is None else probe_map
            X, scale = X.expression, scale or X.scale
        table = as_table(X, self.reference, self.genes)
        new = match_samples(table, self.reference, self._symbols(), probe_map)
        if known is not None:
            return call_samples(self, new, "known", _given(known), scale)
        return call_samples(self, new, cohort or "alone", {}, scale)

    def codes_of(self, labels: Iterable[object]) -> Ints:
        """Each label's position in `labels`, whatever its case or spacing."""
        given = [str(label) for label in labels]
        spelt = one_spelling(pd.Series([*self.classes, *given])).tolist()
        codes = dict(zip(spelt, range(len(self.labels)), strict=False))
        codes |= {name: code for code, name in enumerate(self.classes)}
        pairs = list(zip(given, spelt[len(self.labels) :], strict=True))
        if unknown := dict.fromkeys(name for name, usual in pairs if usual not in codes):
            raise InputError(
                f"The new samples have class {listed(unknown)}, but the panel's classes are "
                f"{listed(self.classes)}. Rename that class or leave it out."
            )
        return np.array([codes.get(name, codes[usual]) for name, usual in pairs], dtype=np.int64)

    def as_labels(self, codes: Ints) -> NDArray[Any]:
        numbers = not any(isinstance(label, str) for label in self.labels)
        return np.array(self.labels, dtype=None if numbers else object)[codes]

    @model_serializer(when_used="json")
    def to_document(self) -> dict[str, Any]:
        """The panel in the file's form, which is also its form within other files."""
        return file.document_of(self)

    @classmethod
    def from_document(cls, document: Any) -> Self:
        try:
            return cls(**file.fields_of(document))
        except ValidationError as error:
            raise InputError(
                f"The panel file is damaged ({first_problem(error)}). Save the panel again."
            ) from None

    def to_text(self) -> str:
        return self.model_dump_json() + "\n"

    @classmethod
    def from_text(cls, text: str | bytes) -> Self:
        try:
            document = json.loads(text.encode() if isinstance(text, str) else text)
        except ValueError, RecursionError:
            raise InputError(file.NOT_A_PANEL) from None
        return cls.from_document(document)

    def save(self, path: str | Path) -> None:
        Path(path).write_text(self.to_text(), encoding="utf-8")

    @classmethod
    def load(cls, path: str | Path) -> Self:
        try:
            text = Path(path).read_bytes()
        except OSError as error:
            raise InputError(f"Cannot open the panel file '{path}': {error.strerror}.") from None
        return cls.from_text(text)

    def _symbols(self) -> dict[int, str]:
        """Of the markers, stand-ins and reference genes, by position among the training genes."""
        symbols = {mate.column: mate.symbol for mate in self.stand_ins}
        symbols |= {gene.column: gene.symbol for gene in self.reference_genes}
        return symbols | dict(zip(self.columns.tolist(), self.symbols, strict=True))

    def __repr_args__(self) -> list[tuple[str, object]]:
        return [(name, getattr(self, name)) for name in ("names", "classes", "nested_score")]


def _given(known: Mapping[Any, Any] | pd.Series) -> dict[Any, Any]:
    """A column of classes may be blank for the samples that are to be called."""
    return {name: it for name, it in known.items() if not pd.isna(it) and str(it).strip()}


def _check_options(cohort: object, known: Any, scale: object) -> None:
    if cohort not in (None, "mixed"):
        raise InputError(f"There is no cohort '{cohort}'. Give 'mixed', or leave it out.")
    if known is not None and not (isinstance(known, Mapping | pd.Series) and _given(known)):
        raise InputError("Give the class of at least one sample, as known={sample: class}.")
    if known is not None and cohort:
        raise InputError("Give either cohort='mixed' or the known samples, not both.")
    if scale not in (None, *SCALE_LABELS):
        raise InputError(f"There is no scale '{scale}'. Choose from {listed(SCALE_LABELS)}.")
