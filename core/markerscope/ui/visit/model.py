"""A visit: the present work, the way back from it, and the results of the questions asked.

A result is looked up by the study, settings and inputs that produced it, and by nothing else. So
no page can show, save or export one under anything that did not produce it.
"""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import count
from typing import Any, cast

import streamlit as st

from markerscope.analyses import ANALYSES, Analysis
from markerscope.errors import InputError
from markerscope.records import Record, Settings
from markerscope.saved.run import Run, StudySummary
from markerscope.study.model import Study
from markerscope.ui.server.jobs import CANCELLED, Job
from markerscope.ui.showcase import stored_result
from markerscope.ui.visit.steps import change_in_words, edit_in_words
from markerscope.ui.visit.work import (
    INPUT_NAMES,
    Absent,
    AnyAnalysis,
    Setup,
    Work,
    default_setups,
    takes,
)

_RUNS_KEPT = 20
_STEPS_KEPT = 50
# Earlier steps and runs hold their studies: always this many, and more while they are small.
_MATRICES_KEPT, _CELLS_KEPT = 3, 12_000_000


@dataclass(frozen=True, eq=False)
class Step:
    """What the visitor did, and the work on its other side."""

    label: str
    work: Work


@dataclass(frozen=True, eq=False)
class EarlierRun:
    number: int
    analysis: AnyAnalysis
    work: Work
    result: Any


class Visit:
    def __init__(self) -> None:
        self._attempts: dict[Hashable, Job[Any] | str] = {}  # Running, or why there is no result.
        self.forget()

    def forget(self) -> None:
        """Hold nothing, and run nothing."""
        self._keep_attempts(())
        self.work = Work()
        self.done: list[Step] = []
        self.undone: list[Step] = []
        self.views: dict[str, str] = {}  # The open tab of each row of tabs, and the like.
        self._runs: dict[Hashable, EarlierRun] = {}
        self._states: dict[object, tuple[object, Any]] = {}
        self._numbers = count(1)

    # What is there

    @property
    def study(self) -> Study | None:
        return self.work.study

    @property
    def summary(self) -> StudySummary | None:
        return self.work.summary

    @property
    def history(self) -> list[EarlierRun]:
        return sorted(self._runs.values(), key=lambda run: run.number)

    @property
    def shown_runs(self) -> list[EarlierRun]:
        runs = (self._runs.get(self.work.question(analysis)) for analysis in ANALYSES)
        return [run for run in runs if run]

    def settings[Choices: Settings](self, analysis: Analysis[Choices, Any]) -> Choices:
        return cast(Choices, self.work.setups[analysis].settings)

    def inputs(self, analysis: AnyAnalysis) -> Mapping[str, Any]:
        """By keyword. One that a run file named without holding it is `Absent`."""
        return self.work.setups[analysis].inputs

    def result[Result: Record](self, analysis: Analysis[Any, Result]) -> Result | None:
        run = self._runs.get(self.work.question(analysis))
        return cast(Result, run.result) if run else None

    def last_result[Result: Record](self, analysis: Analysis[Any, Result]) -> Result | None:
        """The result, or else the latest on this study: to draw controls by, never to show."""
        digest = self.summary and self.summary.digest
        for run in reversed(self._runs.values()):
            if run.analysis is analysis and run.work.summary and run.work.summary.digest == digest:
                return self.result(analysis) or cast(Result, run.result)
        return None

    def job(self, analysis: AnyAnalysis) -> Job[Any] | None:
        attempt = self._attempts.get(self.work.question(analysis))
        return attempt if isinstance(attempt, Job) else None

    def problem(self, analysis: AnyAnalysis) -> str:
        attempt = self._attempts.get(self.work.question(analysis))
        return attempt if isinstance(attempt, str) else ""

    def as_run(self) -> Run:
        assert self.summary is not None
        results: dict[str, Any] = {it.name: self.result(it) for it in ANALYSES}
        inputs = {it.name: self.work.setups[it].recipes for it in ANALYSES if self.inputs(it)}
        return Run(study=self.summary, inputs=inputs, **results)

    def state[State](self, make: Callable[[], State], of: object = None) -> State:
        """A page's own state, made once by `make` (its class), and afresh when `of` changes."""
        owner, state = self._states.get(make, (None, None))
        if state is None or not (owner is of or (isinstance(of, str | tuple) and owner == of)):
            state = make()
            self._states[make] = of, state
        return cast(State, state)

    # What the visitor does. Each is one step, which `undo` takes back.

    def open_study(self, study: Study) -> None:
        """The open study in another form keeps its settings and inputs. Another has its own."""
        summary, was = StudySummary.of(study), self.summary
        work = replace(self.work, summary=summary, study=study)
        if was and self.work.is_about(summary, study):
            self._take(edit_in_words(was, summary), work.after(self.work))
        else:
            setups = self._last_setups(summary, study)
            self._take(
                f"Opened {summary.name}, with its own settings", replace(work, setups=setups)
            )

    def open_run(self, run: Run, study: Study | None) -> None:
        is_open = self.summary is not None and self.summary.digest == run.study.digest
        work = Work(
            run.study, study or (self.study if is_open else None), uploads=self.work.uploads
        )
        for analysis in ANALYSES:  # A typed list comes back even if nothing was run with it.
            lists = {k: it.names for k, it in run.inputs.get(analysis.name, {}).items() if it.names}
            work = work.with_setup(analysis, analysis.settings(), **lists)
        own = {}
        for analysis, result in run.results():
            recipes = run.inputs.get(analysis.name, {})
            inputs = {name: it.names or Absent(it) for name, it in recipes.items()}
            work = work.with_setup(analysis, result.settings, **inputs)
            own[analysis] = Setup(result.settings, inputs)
        self._take(
            f"Opened a run of {run.study.name}", replace(work, setups={**work.setups, **own})
        )
        for analysis, result in run.results():
            self._finish(analysis, result)

    def recall(self, earlier: EarlierRun) -> None:
        analysis, then = earlier.analysis, earlier.work
        assert then.summary is not None
        is_open = self.summary is not None and self.summary.digest == then.summary.digest
        work = replace(
            self.work, summary=then.summary, study=then.study or (self.study if is_open else None)
        )
        if not self.work.is_about(then.summary, then.study):
            work = replace(work, setups=self._last_setups(then.summary, then.study))
        setup = then.setups[analysis]
        inputs = {name: setup.inputs.get(name) for name in INPUT_NAMES if takes(analysis, name)}
        work = work.after(self.work).with_setup(analysis, setup.settings, **inputs)
        self._take(f"Went back to run {earlier.number}, with its samples and settings", work)

    def choose[Choices: Settings](
        self, analysis: Analysis[Choices, Any], settings: Choices | None = None, **inputs: Any
    ) -> None:
        """Change settings or further inputs. See `Work.with_setup`."""
        before = self.work.setups[analysis]
        work = self.work.with_setup(analysis, settings or before.settings, **inputs)
        label = change_in_words(before, work.setups[analysis], self.summary) or "Changed a setting"
        self._take(label, work.after(self.work))

    def keep_upload(self, name: str, value: object, label: str) -> None:
        """Hold, in `work.uploads`, what belongs to no study, such as a panel. None puts it away."""
        self._take(label, replace(self.work, uploads={**self.work.uploads, name: value}))

    def undo(self) -> None:
        self._cross(self.done, self.undone)

    def redo(self) -> None:
        self._cross(self.undone, self.done)

    # Running

    def start(self, analysis: AnyAnalysis) -> None:
        assert self.study is not None
        setup, question = self.work.setups[analysis], self.work.question(analysis)
        if not setup.inputs and (stored := stored_result(self.study, analysis, setup.settings)):
            self._finish(analysis, stored)
            return
        work = partial(analysis.run, self.study, setup.settings, **setup.inputs)
        try:
            _refuse_absent(setup)
            self._attempts[question] = Job(lambda progress: work(progress=progress))
        except InputError as error:
            self._attempts[question] = str(error)

    def cancel(self, analysis: AnyAnalysis) -> None:
        """Stop the job. If it was one-off work, the result that it was to add to comes back."""
        if job := self.job(analysis):
            job.status.cancel()
            self._attempts[self.work.question(analysis)] = CANCELLED
            self._move_to(self.work.without_one_off(analysis))
            if self.done and not self.done[-1].work.differs_from(self.work):
                self.done.pop()

    def collect(self) -> None:
        """Take in what finished jobs have left."""
        for analysis in ANALYSES:
            if (job := self.job(analysis)) and job.finished():
                outcome = job.outcome()
                if isinstance(outcome, str):
                    self._attempts[self.work.question(analysis)] = outcome
                else:
                    self._finish(analysis, outcome)

    def _take(self, label: str, work: Work) -> None:
        if not work.differs_from(self.work):
            return
        if self.work.summary or self.work.uploads:
            steps = [*self.done, Step(label, self.work)][-_STEPS_KEPT:]
            self.done = steps[-_affordable(step.work for step in reversed(steps)) :]
        self.undone = []
        self._move_to(work)

    def _cross(self, source: list[Step], target: list[Step]) -> None:
        if source:
            step = source.pop()
            target.append(Step(step.label, self.work))
            self._move_to(step.work)

    def _move_to(self, work: Work) -> None:
        self.collect()
        self.work = work
        asked = [work.question(analysis) for analysis in ANALYSES]
        self._keep_attempts(asked)
        for question in asked:
            if question in self._runs:
                self._runs[question] = self._runs.pop(question)  # The longest unused go first.

    def _keep_attempts(self, asked: Iterable[Hashable]) -> None:
        """Cancel the jobs of all other questions. A progress bar may still hold them."""
        for question in self._attempts.keys() - set(asked):
            if isinstance(attempt := self._attempts.pop(question), Job):
                attempt.status.cancel()

    def _last_setups(self, summary: StudySummary, study: Study | None) -> Mapping[Any, Setup]:
        """As the visitor left them on that study, if they have had it open."""
        earlier = [*(run.work for run in self.history), *(step.work for step in self.done)]
        for work in reversed(earlier):
            if work.is_about(summary, study):
                return replace(work, summary=summary).after(work).setups
        return default_setups()

    def _finish(self, analysis: AnyAnalysis, result: object) -> None:
        question = self.work.question(analysis)
        self._attempts.pop(question, None)
        self._runs.pop(question, None)
        self._runs[question] = EarlierRun(next(self._numbers), analysis, self.work, result)
        latest = list(self._runs.items())[-_RUNS_KEPT:]
        self._runs = dict(latest[-_affordable(run.work for _, run in reversed(latest)) :])


def _refuse_absent(setup: Setup) -> None:
    for name, value in setup.inputs.items():
        if isinstance(value, Absent):
            raise InputError(
                f"This run used the {INPUT_NAMES[name]} in '{value.name}', which a run file does "
                "not hold. Upload that again, or go on without it."
            )


def _affordable(latest_first: Iterable[Work]) -> int:
    """How many of these can be kept, for the memory that their matrices take."""
    cells: dict[int, int] = {}
    kept = 0
    for work in latest_first:
        if work.study:
            cells[id(work.study.expression)] = work.study.expression.size
        if len(cells) > _MATRICES_KEPT and sum(cells.values()) > _CELLS_KEPT:
            break
        kept += 1
    return kept


def current_visit() -> Visit:
    if "visit" not in st.session_state:
        st.session_state["visit"] = Visit()
    return cast(Visit, st.session_state["visit"])
