"""The pieces that pages are made of: text, charts and tables."""

import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from markerscope.presentation.style import Figure
from markerscope.saved.tables import file_stem, table_csv
from markerscope.ui.server.memory import collect_garbage
from markerscope.ui.visit import current_visit

ASSETS = Path(__file__).parent / "assets"
FIGURE_FORMAT = "figure_format"
GENE = "gene"  # In `Visit.views`: the column of the study that the Genes page plots.

_WARNING = ":material/warning:"
_PUNCTUATION = re.compile(r"([!-/:-@\[-`{-~])")
# Streamlit finds links, emoji and icons after it has read the escapes; a word joiner hides them.
_FOUND_AFTER_ESCAPES = re.compile(r"(:(?=[a-z/+-]|\d+:)|@|www(?=\.))", re.IGNORECASE)


class PageEnd(Exception):
    """Ends a page early. Unlike `st.stop`, it lets the shell finish the sidebar."""


def literal(text: object) -> str:
    """Markdown that shows `text` as it is. All of a user's text passes through here."""
    one_line = " ".join(str(text).split())
    return _PUNCTUATION.sub(r"\\\1", _FOUND_AFTER_ESCAPES.sub("\\1\u2060", one_line))


def refuse(problem: object) -> None:
    st.error(literal(problem), icon=":material/error:")


def headline(sentences: str, concerns: Sequence[str] = (), *, doubtful: bool = False) -> None:
    """A result's answer, and directly under it all that should make a reader careful."""
    with st.container():
        if doubtful:
            st.warning(literal(sentences), icon=_WARNING)
        else:
            st.markdown(literal(sentences))
        show_concerns([concern for concern in concerns if concern not in sentences])


def show_concerns(concerns: Sequence[str]) -> None:
    if concerns:
        st.warning("\n\n".join(map(literal, dict.fromkeys(concerns))), icon=_WARNING)


def section(title: str, meaning: str = "", help: str | None = None) -> None:
    """A heading, with a line of Markdown on how to read what follows."""
    with st.container(gap=None):
        st.subheader(title, anchor=False, help=help)
        if meaning:
            st.caption(meaning)


def next_step(page: str, label: str, views: Mapping[str, str] | None = None) -> None:
    """A link to a page. `views` opens tabs there: the label of each, by the key of its row."""
    icon = ":material/arrow_forward:"
    st.page_link(f"pages/{page}.py", label=label, icon=icon, query_params=views)


def open_gene(column: str) -> None:
    """Go to a gene's plot on the Genes page, from a callback or from the page itself."""
    current_visit().views[GENE] = column
    st.switch_page("pages/genes.py")


def chart(figure: Figure, title: str, on_click: Callable[[Any], None] | None = None) -> None:
    """Draw a figure. `title` is unique on the page; `on_click` gets the clicked point."""
    key = f"chart-{file_stem(title)}"

    def pass_point() -> None:
        points = st.session_state[key].selection.points
        if points and on_click:
            on_click(points[0])

    image = {
        "format": st.session_state.get(FIGURE_FORMAT, "PNG").lower(),
        "filename": file_stem(title),
        "scale": 2,
    }
    config = {"displaylogo": False, "modeBarButtons": [["toImage"]], "toImageButtonOptions": image}
    st.plotly_chart(
        figure,
        key=key,
        alt=title,
        config=config,
        on_select=pass_point if on_click else "ignore",
        selection_mode="points",
    )


def table(
    rows: pd.DataFrame, title: str, genes: Sequence[str] | None = None, **options: Any
) -> Any:
    """Show a table, less its index, with its download. `options` go to `st.dataframe`.

    `genes`, the study's column for each row, gives the rows a button that opens the gene's plot.
    """
    name, cells = file_stem(title), _rounded(rows, options.get("column_config", {}))
    if genes is not None:
        cells, options = _with_plot_buttons(cells, list(genes), f"plot-{name}", options)
    with st.container(gap=None):
        shown = st.dataframe(
            cells,
            hide_index=True,
            placeholder="–",
            alt=title,
            key=f"table-{name}",
            **options,
        )
        download(f"{title} (CSV)", lambda: table_csv(rows), f"{name}.csv", type="tertiary")
    return shown


def _with_plot_buttons(
    rows: pd.DataFrame, genes: list[str], key: str, options: dict[str, Any]
) -> tuple[pd.DataFrame, dict[str, Any]]:
    button = st.column_config.ButtonColumn(
        width=48,
        pinned=True,
        type="tertiary",
        help="This gene's values by class",
        key=key,
        on_click=lambda: open_gene(genes[st.session_state[key].row]),
    )
    options = options | {
        "column_config": {**options.get("column_config", {}), "Plot": button},
        "column_order": ["Plot", *options.get("column_order", rows.columns)],
    }
    return rows.assign(Plot=":material/scatter_plot:"), options


def _rounded(rows: pd.DataFrame, columns: Mapping[str, Any]) -> pd.DataFrame:
    """Streamlit cuts a number off at its column's step, so that 89.98% would show as 89.9%."""
    steps = {
        name: column.get("type_config", {}).get("step")
        for name, column in columns.items()
        if isinstance(column, dict)
    }
    digits = {name: round(-math.log10(step)) for name, step in steps.items() if step}
    return rows.round(digits) if digits else rows


def percent_column(help: str | None = None, digits: int = 0) -> Any:
    return st.column_config.NumberColumn(format="percent", step=10.0 ** -(digits + 2), help=help)


def share_column(help: str | None = None) -> Any:
    return st.column_config.ProgressColumn(
        format="percent", min_value=0, max_value=1, step=0.01, help=help, width=130
    )


def download(
    label: str, content: Callable[[], bytes | str], file_name: str, **options: Any
) -> None:
    """A download that is made only when asked for, and reruns nothing."""

    def made() -> bytes | str:
        file = content()
        collect_garbage()
        return file

    st.download_button(
        label,
        made,
        file_name,
        key=f"download-{file_name}",
        on_click="ignore",
        icon=":material/download:",
        **options,
    )


def tabs(labels: list[str], key: str) -> str:
    """A row of tabs that returns the open one's label, so that a page draws only that one.

    The visit remembers it, and the address carries it as `key`.
    """
    views = current_visit().views

    def remember() -> None:
        views[key] = st.query_params[key] = st.session_state[key]

    wishes = (st.query_params.get(key), views.get(key), labels[0])
    views[key] = st.session_state[key] = next(it for it in wishes if it in labels)
    st.segmented_control(
        "View",
        labels,
        on_change=remember,
        required=True,
        key=key,
        label_visibility="collapsed",
        wrap=True,
    )
    return views[key]


@contextmanager
def folded(label: str, icon: str, key: str) -> Iterator[bool]:
    """A folded section that says whether it is open, so that a closed one costs nothing."""
    folder = st.expander(label, icon=icon, key=key, on_change="rerun")
    with folder:
        yield bool(folder.open)
