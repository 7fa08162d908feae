"""The Markers page's settings, and the second study that Compare shares with it."""

import streamlit as st

from markerscope.analyses import GRID, MARKERS
from markerscope.classifiers.registry import CLASSIFIERS
from markerscope.errors import InputError
from markerscope.markers.dendrogram import DISTANCES
from markerscope.markers.rankers import RANKERS
from markerscope.markers.settings import PAPER_SETTINGS, MarkerSettings
from markerscope.study.reading import read_study
from markerscope.study.sources import Upload
from markerscope.ui.elements import folded, literal, refuse
from markerscope.ui.forms import controls
from markerscope.ui.visit import current_visit

_SHOWN = (
    "method", "ranker", "classifier", "n_top", "distance", "folds", "repeats", "seed",
)  # fmt: skip
_METHODS = {"refined": "Refined (recommended)", "paper": "As in the paper"}


def show_settings() -> None:
    visit = current_visit()
    with folded("Settings", ":material/tune:", "marker-settings") as is_open:
        if not is_open:
            return
        controls(
            MARKERS,
            _SHOWN,
            method=_METHODS,
            ranker=RANKERS,
            classifier=CLASSIFIERS,
            distance=DISTANCES,
        )
        with st.container(horizontal=True):
            st.button(
                "Use the paper's method", on_click=visit.choose, args=(MARKERS, PAPER_SETTINGS)
            )
            st.button("Restore defaults", on_click=visit.choose, args=(MARKERS, MarkerSettings()))
        second_study()


def second_study() -> None:
    visit = current_visit()
    if test := visit.request(MARKERS).inputs.get("test"):
        st.markdown(f"Testing on **{literal(test.name)}**, {len(test.samples):,} samples.")
        st.button("Stop testing on it", on_click=_test_on, args=(None,))
        return
    with st.form("second-study", border=False):
        st.markdown("**Test on a second study.** Its samples influence nothing.")
        with st.grid(2, min_column_width=260):
            matrix = st.file_uploader("Second study's matrix")
            samples = st.file_uploader("Second study's sample table")
        if not st.form_submit_button("Test on it"):
            return
    try:
        if matrix is None:
            raise InputError("Choose the second study's expression matrix first.")
        files = [Upload(file.name, file.getvalue()) for file in (matrix, samples) if file]
        _test_on(read_study(*files, split_column=None))
    except InputError as error:
        refuse(error)
    else:
        st.rerun()


def _test_on(test: object) -> None:
    current_visit().choose(MARKERS, test=test)
    current_visit().choose(GRID, test=test)
