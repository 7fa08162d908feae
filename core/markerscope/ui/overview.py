"""The Overview page: a welcome, or the three answers on one screen."""

from collections.abc import Callable
from typing import Any

import streamlit as st

from markerscope.analyses import CATEGORIES, GENES, MARKERS, Analysis
from markerscope.categories.analysis import CategoryAnalysis
from markerscope.genes.result import GeneResult
from markerscope.markers.result import MarkerResult
from markerscope.presentation.categories import words as category_words
from markerscope.presentation.categories.directions import direction_figure, ranking_figure
from markerscope.presentation.genes import words as gene_words
from markerscope.presentation.genes.volcano import volcano
from markerscope.presentation.markers import words as marker_words
from markerscope.presentation.markers.tables import panel_table
from markerscope.records import Record
from markerscope.saved.run import StudySummary
from markerscope.study.examples import EXAMPLES
from markerscope.ui.categories.sources import kegg_consent
from markerscope.ui.categories.views import CHOSEN
from markerscope.ui.elements import chart, headline, literal, next_step, open_gene, show_concerns
from markerscope.ui.glossary import explained
from markerscope.ui.running import open_example, result_of
from markerscope.ui.showcase import FIRST_EXAMPLE
from markerscope.ui.visit import current_visit

_FEW_CLASSES = 4  # whose names fit across a third of the page
_STEPS = {
    "1. Bring a study": "An expression matrix and a class for each sample, as you saved them.",
    "2. Read the answers": "The genes that differ, a panel of a few, and distinct processes.",
    "3. Take them with you": "Call new samples with the panel. Send a link, a report or the run.",
}


def page_title() -> str:
    study = current_visit().summary
    return literal(study.name) if study else "Markerscope"


def show_welcome() -> None:
    st.markdown(
        "Find the **few genes** that tell your classes apart, with an accuracy that you can trust."
        "  \nSee which **biological processes** differ, without a hundred near-duplicates."
    )
    with st.container(horizontal=True, vertical_alignment="center"):
        st.button(
            "Show me an example",
            type="primary",
            icon=":material/play_arrow:",
            size="large",
            on_click=open_example,
        )
        next_step("data", "Upload my own study")
        next_step("share", "Open a run file")
    st.space("small")
    with st.grid(3, min_column_width=220):
        for title, text in _STEPS.items():
            st.card(title).markdown(text)
    st.subheader("More examples", anchor=False)
    with st.grid(4, min_column_width=220):
        for name, example in EXAMPLES.items():
            if name != FIRST_EXAMPLE:
                with st.card(example.title, caption=example.citation):
                    st.markdown(example.description)
                    st.space("stretch")
                    st.button("Show results", key=name, on_click=open_example, args=(name,))


def show_answers(study: StudySummary) -> None:
    origin = study.recipe.calls[0].arguments.get("name") if study.recipe.calls else None
    about = EXAMPLES.get(str(origin)) if len(study.recipe.calls) == 1 else None
    classes = ", ".join(f"{size:,} {name}" for name, size in study.class_sizes.items())
    st.caption(
        literal(f"{about.description} {about.citation}." if about else f"Samples: {classes}.")
    )
    doubts = st.container()
    first, second, third = st.container(key="answers").columns([8, 5, 8], gap="medium")
    # The volcano names the panel's markers, so they come first.
    with second:
        _answer(MARKERS, "Which few suffice?", _panel, explained("Panel", "Balanced accuracy"))
    with first:
        _answer(GENES, "Which genes differ?", _volcano, explained("Volcano plot", "q-value"))
    with third:
        _answer(CATEGORIES, "Which processes differ?", _processes, explained("Category", "Finding"))
    with doubts:
        results = [run.result for run in current_visit().shown_runs]
        show_concerns([it for result in results for it in result.concerns])
    with st.container(horizontal=True):
        next_step("data", "Try another study, or your own")
        next_step("share", "Share these results")


def _answer[Result: Record](
    analysis: Analysis[Any, Result], question: str, show: Callable[[Result], None], help: str
) -> None:
    """An analysis that this study does not allow is no error here: nobody asked for it."""
    st.subheader(question, anchor=False, help=help)
    consent = kegg_consent(CATEGORIES) if analysis.name == CATEGORIES.name else None
    with st.container():
        result = result_of(analysis, consent, unasked=True)
    if result:
        show(result)
    st.space("stretch")
    next_step(analysis.name, f"{'Explore' if result else 'Go to'} the {analysis.name}")


def _volcano(result: GeneResult) -> None:
    headline(gene_words.short_headline(result), doubtful=bool(result.confounder))
    markers = current_visit().result(MARKERS)

    def plot(point: Any) -> None:
        open_gene(result.table.index[point["customdata"]])

    named = markers.markers() if markers and markers.beats_chance else ()
    figure = volcano(result, named, compact=True)
    figure.layout.showlegend = len(result.comparison.sides) <= _FEW_CLASSES
    chart(figure, "Volcano plot", plot)


def _panel(result: MarkerResult) -> None:
    headline(marker_words.short_headline(result), doubtful=not result.beats_chance)
    if not result.beats_chance:
        return
    rows = panel_table(result).set_axis(result.markers())
    is_long = len(rows) > 5 * _FEW_CLASSES or rows["Direction"].nunique() > _FEW_CLASSES
    with st.container(height=400 if is_long else "content", border=False):
        for direction, markers in rows.groupby("Direction", sort=False)["Marker"]:
            _gene_buttons(str(direction), markers.to_dict())
    if is_long:
        st.caption("Scroll the list for the rest.")


def _gene_buttons(direction: str, names: dict[Any, str]) -> None:
    key = f"overview-{direction}"
    st.pills(
        literal(direction[:1].upper() + direction[1:]),
        names,
        format_func=lambda gene: literal(names[gene]),
        key=key,
        on_change=lambda: open_gene(st.session_state[key]),
        wrap=True,
    )


def _processes(analysis: CategoryAnalysis) -> None:
    def describe(point: Any) -> None:
        if place := point.get("customdata"):
            current_visit().views[CHOSEN] = analysis.selected.index[place - 1]
            st.switch_page("pages/categories.py")

    headline(category_words.short_headline(analysis), doubtful=category_words.is_doubtful(analysis))
    if analysis.result.has_signal is not False:
        fits = len(analysis.result.classes) <= _FEW_CLASSES
        chart(
            (direction_figure if fits else ranking_figure)(analysis),
            "Processes by direction",
            describe,
        )
        if len(analysis.result.classes) == 2:
            st.caption("A longer bar stands out more. A pale one is only a lead.")
