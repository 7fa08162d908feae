"""The panel as a table whose text wraps. Streamlit's grid would cut names and mates short."""

from html import escape
from pathlib import Path
from typing import Any

import pandas as pd
import streamlit as st

from markerscope.presentation.wording import percent
from markerscope.saved.tables import file_stem, table_csv
from markerscope.ui.elements import download, literal, open_gene

_STYLE = Path(__file__).with_suffix(".css").read_text(encoding="utf-8")
_NUMBERS = {"Log2 fold change": "{:z.1f}", "Mean level": "{:z.1f}", "q": "{:.1g}"}
_BENEATH = {"Name": "", "Cluster mates": "Mates: ", "Selected categories": "Categories: "}


def show_marker_table(rows: pd.DataFrame, title: str) -> None:
    """`rows` is a `panel_table`."""
    numbers = [name for name in _NUMBERS if name in rows]
    headings = "".join(f"<th>{it}</th>" for it in ["Marker", "Higher in", *numbers, "Chosen"])
    body = "".join(f"<tbody>{_rows(row, numbers)}</tbody>" for row in rows.to_dict("records"))
    st.html(
        f'<style>{_STYLE}</style><div class="marker-table"><table aria-label="{escape(title)}">'
        f"<thead><tr>{headings}</tr></thead>{body}</table></div>"
    )
    download(f"{title} (CSV)", lambda: table_csv(rows), f"{file_stem(title)}.csv", type="tertiary")


def offer_plots(rows: pd.DataFrame) -> None:
    labels = dict(zip(rows["Identifier"], rows["Marker"], strict=True))
    st.pills(
        "Plot a marker",
        labels,
        format_func=lambda gene: literal(labels[gene]),
        key="plot-marker",
        on_change=lambda: open_gene(st.session_state["plot-marker"]),
        wrap=True,
    )


def _rows(row: dict[str, Any], numbers: list[str]) -> str:
    """A marker's figures and, across the table beneath them, its words."""
    cells = [
        f"<b>{escape(row['Marker'])}</b>"
        + (" <small>by hand</small>" if row.get("By hand") else ""),
        escape(row["Direction"].removeprefix("higher in ")),
        *("–" if pd.isna(row[name]) else _NUMBERS[name].format(row[name]) for name in numbers),
        percent(row["Gene chosen"]),
    ]
    if row["Cluster mates"] and row["Cluster chosen"] > row["Gene chosen"]:
        row["Cluster mates"] += f" (it or a mate: {percent(row['Cluster chosen'])})"
    lines = [f"{label}{row[name]}" for name, label in _BENEATH.items() if row.get(name)]
    figures = "".join(f"<td>{cell}</td>" for cell in cells)
    words = f'<td colspan="{len(cells)}">{"<br>".join(map(escape, lines))}</td>'
    return f"<tr>{figures}</tr>" + (f"<tr>{words}</tr>" if lines else "")
