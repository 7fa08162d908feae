"""The sidebar: which study is open, what is running, and the visit's earlier runs."""

from typing import Any

import streamlit as st

from markerscope.analyses import CATEGORIES, MARKERS, Analysis
from markerscope.choices import changes_in, choices_of
from markerscope.records import Settings
from markerscope.ui.elements import FIGURE_FORMAT, folded, literal
from markerscope.ui.visit import EarlierRun, Visit

_PAGE_OF: dict[Analysis[Any, Any], str] = {MARKERS: "markers", CATEGORIES: "categories"}


def show_sidebar(visit: Visit) -> None:
    if visit.summary is None:
        return
    with st.sidebar:
        st.markdown(f"**{literal(visit.summary.name)}**  \n:small[{visit.summary.size}]")
        if visit.history:
            _earlier_runs(visit)
        st.segmented_control(
            "Save figures as",
            ["PNG", "SVG"],
            default="PNG",
            required=True,
            key=FIGURE_FORMAT,
            help="Point at any figure and press its camera button.",
        )


def _earlier_runs(visit: Visit) -> None:
    with folded("Earlier runs", ":material/history:", "history") as is_open:
        for earlier in reversed(visit.history if is_open else []):
            if st.button(_label(earlier), key=f"recall-{id(earlier)}", width="stretch", wrap=True):
                visit.recall(earlier)
                st.switch_page(f"pages/{_PAGE_OF.get(earlier.analysis, 'compare')}.py")


def _label(earlier: EarlierRun) -> str:
    settings = _in_words(earlier.request.settings)
    inputs = "".join(f", own {name.replace('_', ' ')}" for name in earlier.request.recipes)
    details = literal(f"{earlier.summary.name}: {settings}{inputs}")
    return f"**{earlier.analysis.label}** :small[{details}]"


def _in_words(settings: Settings) -> str:
    choices = choices_of(type(settings))
    changes = [
        f"{choices[name].title.lower()} {len(value) if isinstance(value, tuple) else value}"
        for name, value in changes_in(settings).items()
    ]
    return ", ".join(changes) or "default settings"
