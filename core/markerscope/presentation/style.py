"""What all figures share: colours that suit light and dark pages, and safe labels."""

import html
import textwrap
from collections.abc import Iterable, Sequence
from typing import Any

import plotly.graph_objects as go

type Figure = go.Figure
Trace = dict[str, Any]

# Okabe and Ito's colour-blind-safe palette without its black and yellow, which vanish on one
# background or the other, then four of Paul Tol's.
PALETTE = (
    "#2b83ba", "#e69f00", "#009e73", "#cc79a7", "#d55e00",
    "#56b4e9", "#999933", "#aa4499", "#44aa99", "#8c7ae6",
)  # fmt: skip
ACCENT = PALETTE[0]
HIGHLIGHT = PALETTE[4]
MUTED = "#8a949e"
FAINT = "rgba(138, 148, 158, 0.3)"
DIVERGING = [[0, "#2166ac"], [0.5, "#f4f4f4"], [1, "#b2182b"]]

_AXIS = {"automargin": True, "zeroline": False, "gridcolor": "rgba(138, 148, 158, 0.18)"}
_LAYOUT = {
    "template": {"layout": {"colorway": PALETTE, "xaxis": _AXIS, "yaxis": _AXIS}},
    "margin": {"l": 8, "r": 8, "t": 32, "b": 8},
    "legend": {"orientation": "h", "x": 0, "y": 1, "yanchor": "bottom"},
    "hoverlabel": {"align": "left"},
    "hovermode": "closest",
    "dragmode": False,  # On a phone, a drag must scroll the page.
    "height": 360,
}


def figure(traces: Sequence[Trace], **layout: Any) -> Figure:
    """A figure from plain, nested dicts in plotly.js's terms.

    Plotly's validation would take most of a click's time, so only the tests run it. Give a
    much-clicked figure margins that hold its labels: plotly draws it again if it must widen one.
    """
    return go.Figure({"data": list(traces), "layout": _LAYOUT | layout}, _validate=False)


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **options}


def named_axis(names: Sequence[str], **options: Any) -> dict[str, Any]:
    """An axis with `names`, already `escaped`, at 0, 1, 2...: they may repeat or look numeric."""
    ticks = {"tickvals": list(range(len(names))), "ticktext": list(names)}
    return {"tickmode": "array", "showgrid": False, **ticks, **options}


def colour(position: int) -> str:
    return PALETTE[position % len(PALETTE)]


def class_colours(classes: Iterable[object]) -> dict[str, str]:
    """One colour per class, the same in every figure."""
    return {name: colour(position) for position, name in enumerate(sorted(map(str, classes)))}


def escaped(text: object, width: int | None = None, lines: int = 1) -> str:
    """Text that plotly shows as it is, wrapped to `lines` of `width` characters if given.

    Put it in `hovertext`, never in a `hovertemplate`, where `%{x}` would be filled in.
    """
    rows = [str(text)]
    if width is not None and len(rows[0]) > width:
        rows = textwrap.wrap(rows[0], width, max_lines=lines, placeholder="…")
        if rows == ["…"]:
            rows = [str(text)[: width - 1] + "…"]
    return "<br>".join(html.escape(row, quote=False) for row in rows)
