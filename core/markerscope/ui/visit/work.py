"""What a visitor has opened, chosen and uploaded, as one value that is never changed in place."""

import inspect
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Self

from markerscope.analyses import ANALYSES, MARKERS, Analysis
from markerscope.recipes import Recipe
from markerscope.records import Settings
from markerscope.saved.run import StudySummary
from markerscope.study.model import Study

AnyAnalysis = Analysis[Any, Any]

INPUT_NAMES = {"test": "second study", "collection": "gene sets", "known_genes": "known genes"}
# Slow work that is asked for once, and must not be repeated unseen at every later change.
_ONE_OFF: dict[AnyAnalysis, tuple[str, ...]] = {MARKERS: ("permutations",)}


@dataclass(frozen=True)
class Absent:
    """An input that a run file names but does not hold."""

    recipe: Recipe

    @property
    def digest(self) -> str:
        return self.recipe.model_dump_json()

    @property
    def name(self) -> str:
        arguments = self.recipe.calls[0].arguments.values() if self.recipe.calls else ()
        return next((it for it in arguments if isinstance(it, str)), "an upload")


def input_label(value: Any) -> str:
    if isinstance(value, tuple):
        return ", ".join(value[:3]) + (f" and {len(value) - 3:,} more" if value[3:] else "")
    return str(value.provenance.label if hasattr(value, "provenance") else value.name)


@dataclass(frozen=True, eq=False)
class Setup:
    """An analysis's settings, and its further inputs, which are hashable or have a `digest`."""

    settings: Settings
    inputs: Mapping[str, Any] = field(default_factory=dict)

    @cached_property
    def identity(self) -> Hashable:
        given = {name: getattr(value, "digest", value) for name, value in self.inputs.items()}
        return self.settings.model_dump_json(), tuple(sorted(given.items()))

    @property
    def recipes(self) -> dict[str, Recipe]:
        return {
            name: value.recipe if isinstance(value, Absent) else Recipe.of(value)
            for name, value in self.inputs.items()
        }


def default_setups() -> dict[AnyAnalysis, Setup]:
    return {analysis: Setup(analysis.settings()) for analysis in ANALYSES}


@dataclass(frozen=True, eq=False)
class Work:
    summary: StudySummary | None = None
    study: Study | None = None  # None also for a run file that came without its data.
    setups: Mapping[AnyAnalysis, Setup] = field(default_factory=default_setups)
    uploads: Mapping[str, Any] = field(default_factory=dict)  # that belong to no study

    def question(self, analysis: AnyAnalysis) -> Hashable:
        """All that the analysis's result depends on."""
        return analysis, self.summary and self.summary.digest, self.setups[analysis].identity

    def differs_from(self, other: Work) -> bool:
        return (
            any(self.question(analysis) != other.question(analysis) for analysis in ANALYSES)
            or (self.study and self.study.name) != (other.study and other.study.name)
            or self.uploads is not other.uploads
        )

    def with_setup(self, analysis: AnyAnalysis, settings: Settings, **inputs: Any) -> Self:
        """Settings and inputs reach every analysis that takes them, so that pages never disagree.

        An input that is None or empty is taken away, and one that is not named stays.
        """
        setups = {}
        for other, setup in self.setups.items():
            shared = {name: value for name, value in inputs.items() if takes(other, name)}
            given = {k: v for k, v in {**setup.inputs, **shared}.items() if v not in (None, ())}
            is_alike = other.settings is analysis.settings
            setups[other] = Setup(settings if is_alike else setup.settings, given)
        return replace(self, setups=setups)

    def without_one_off(self, analysis: AnyAnalysis) -> Self:
        settings = self.setups[analysis].settings
        fields = type(settings).model_fields
        usual = {name: fields[name].default for name in _ONE_OFF.get(analysis, ())}
        return self.with_setup(analysis, settings.changed(**usual)) if usual else self

    def after(self, earlier: Work) -> Self:
        """This work, less the one-off work that was asked of an `earlier`, different question."""
        work = self
        for analysis, names in _ONE_OFF.items():
            now, before = (it.setups[analysis].settings for it in (self, earlier))
            is_left_over = all(getattr(now, name) == getattr(before, name) for name in names)
            if is_left_over and self.question(analysis) != earlier.question(analysis):
                work = work.without_one_off(analysis)
        return work

    def is_about(self, summary: StudySummary, study: Study | None) -> bool:
        """Whether that is this study in another form: edited, read again or labelled anew."""
        if self.summary is None or not self.summary.genes.index.equals(summary.genes.index):
            return False
        if self.study is None or study is None:
            return self.summary.digest == summary.digest
        return bool(self.study.samples.index.isin(study.samples.index).any())


def takes(analysis: AnyAnalysis, name: str) -> bool:
    return name in inspect.signature(analysis.run).parameters
