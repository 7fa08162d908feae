"""How a page gets its study and its result, and what it shows until it has them."""

from collections.abc import Callable
from functools import partial
from typing import Any

import streamlit as st

from markerscope.analyses import Analysis
from markerscope.records import Record
from markerscope.saved.run import StudySummary
from markerscope.ui.elements import PageEnd, literal, next_step, refuse
from markerscope.ui.forms import in_users_words
from markerscope.ui.server.jobs import CANCELLED, Job
from markerscope.ui.showcase import FIRST_EXAMPLE, example
from markerscope.ui.visit import Absent, current_visit

# A result that comes within this many seconds appears with no flash of a progress bar.
_QUIET_WAIT = 0.6


def open_example(name: str = FIRST_EXAMPLE) -> None:
    current_visit().open_study(example(name))


def needed_study(purpose: str) -> StudySummary:
    """The open study; with none, say what the page is for and stop there."""
    visit = current_visit()
    if visit.summary is None:
        st.markdown(purpose)
        st.info("No study is open yet. Start with an example, or bring your own.")
        with st.container(horizontal=True, vertical_alignment="center"):
            st.button(
                "Open an example",
                type="primary",
                on_click=open_example,
            )
            next_step("data", "Choose or upload a study")
        raise PageEnd
    return visit.summary


def result_of[Result: Record](
    analysis: Analysis[Any, Result], start_label: str | None = None, *, unasked: bool = False
) -> Result | None:
    """The result for the present study and settings, or None while the page shows why not.

    The analysis starts by itself, unless `start_label` names a button to wait for. Where it runs
    `unasked`, as on Overview, a refusal is a plain note.
    """
    visit = current_visit()
    idle = visit.result(analysis) is None and visit.job(analysis) is None
    if idle and visit.study is None:
        rest = "It holds no result of this kind."
        if visit.last_result(analysis):
            rest = "Press **Undo** to get its result back."
        st.info(
            f"This run file came without its expression data, so nothing can be computed. {rest}"
        )
        return None
    if idle and not visit.problem(analysis) and start_label is None:
        visit.start(analysis)
    if (job := visit.job(analysis)) and job.status.step in ("", "Starting"):
        job.finished(within=_QUIET_WAIT)
        visit.collect()

    if job := visit.job(analysis):
        show_progress(job, partial(visit.cancel, analysis), analysis.name)
    elif unasked and visit.problem(analysis) not in ("", CANCELLED):
        st.info(literal(in_users_words(visit.problem(analysis), analysis)))
    elif visit.result(analysis) is None:
        _show_ways_on(analysis, start_label)
    return visit.result(analysis)


def _show_ways_on(analysis: Analysis[Any, Any], start_label: str | None) -> None:
    visit = current_visit()
    problem = visit.problem(analysis)
    if problem == CANCELLED:
        st.info(CANCELLED)
    elif problem:
        refuse(in_users_words(problem, analysis))
    absent = [name for name, it in visit.inputs(analysis).items() if isinstance(it, Absent)]
    with st.container(horizontal=True):
        if absent:
            without = partial(visit.choose, analysis, **dict.fromkeys(absent))
            st.button("Go on without it", key=f"without-{analysis.name}", on_click=without)
        else:
            start = partial(visit.start, analysis)
            key = f"start-{analysis.name}"
            st.button(start_label or "Run again", key=key, type="primary", on_click=start)
        if problem not in ("", CANCELLED) and visit.done and visit.last_result(analysis):
            st.button("Undo the last change", key=f"undo-{analysis.name}", on_click=visit.undo)


@st.fragment(run_every=0.4)
def show_progress(job: Job[Any], on_cancel: Callable[[], None], key: str) -> None:
    """A bar that follows the job, and reruns the page once that has ended."""
    if job.finished():
        st.rerun()
    if place := job.status.place_in_queue:
        st.progress(0.0, f"The server is busy. Your analysis is number {place} in the queue.")
    else:
        st.progress(min(max(job.status.done, 0.0), 1.0), literal(job.status.step or "Working"))
    with st.container(horizontal=True, vertical_alignment="center"):
        if st.button("Cancel", key=f"cancel-{key}"):
            job.status.cancel()
            on_cancel()
            st.rerun()
        st.caption("You can look at other pages meanwhile.")
