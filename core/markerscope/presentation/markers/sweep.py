"""What chose the size of the panel."""

from typing import Any

import numpy as np
import pandas as pd

from markerscope.markers.result import MarkerResult
from markerscope.presentation import style
from markerscope.presentation.markers.words import sweep_name
from markerscope.presentation.style import Figure, Trace, axis, figure


def sweep(result: MarkerResult, cut: int | None = None) -> Figure:
    """Above, what chose the cut; below, the accuracy. A point's `customdata` is its cut."""
    cuts, by_loss = result.cuts, result.settings.method != "paper"
    accuracy = axis(
        f"{sweep_name(result).capitalize()}<br>accuracy",
        tickformat=".0%",
        domain=[0, 0.38 if by_loss else 1],
        range=[min(cuts["loocv_accuracy"].min(), 0.95) - 0.03, 1.02],
    )
    loss = axis(f"{result.method.loss}<br>(lower is better)", domain=[0.46, 1], **_loss_scale(cuts))
    curves = {"loss": "y2", "loocv_accuracy": "y"} if by_loss else {"loocv_accuracy": "y"}
    deciding = next(iter(curves))
    shown = [] if cut in (None, result.chosen_cut) else [cut]
    traces = [
        *(_curve(cuts, column, scale, column == deciding) for column, scale in curves.items()),
        _chosen(result, deciding) | {"yaxis": curves[deciding]},
    ]
    return figure(
        traces,
        shapes=[
            *_ruled_out(cuts),
            _line(cuts, result.chosen_cut, style.HIGHLIGHT, "dot"),
            *(_line(cuts, it, style.MUTED, "solid") for it in shown),
        ],
        xaxis=axis("Genes in the panel", showgrid=False, dtick=1 if len(cuts) < 8 else None),
        yaxis=accuracy,
        yaxis2=loss | {"anchor": "x", "visible": by_loss, "gridcolor": style.FAINT},
        showlegend=True,
        margin={"l": 100, "r": 8, "t": 38, "b": 64},
        height=400 if by_loss else 300,
    )


def sweep_meaning(result: MarkerResult) -> str:
    if result.settings.cut:
        return "You set the size of this panel by hand."
    aside = "" if result.settings.method == "paper" else " The accuracy below chooses nothing."
    return f"{result.method.choice} Hollow points were ruled out.{aside}"


def _loss_scale(cuts: pd.DataFrame) -> dict[str, Any]:
    """In a strong study the loss falls by orders of magnitude."""
    low, high = cuts["loss"].min(), cuts["loss"].max()
    if 0 < 10 * low < high:
        return {
            "type": "log",
            "dtick": 1 + int(np.log10(high / low) / 5),
            "exponentformat": "power",
        }
    room = 0.08 * (high - low) or 0.1
    return {"range": [low - room, high + room]}


def _curve(cuts: pd.DataFrame, column: str, scale: str, decides: bool) -> Trace:
    colour = style.ACCENT if decides else style.MUTED
    value = "%{y:.3g}" if column == "loss" else "accuracy %{y:.1%}"
    return {
        "mode": "lines+markers",
        "x": cuts["size"].tolist(),
        "y": cuts[column].tolist(),
        "yaxis": scale,
        "customdata": cuts.index.tolist(),
        "line": {"color": colour, "width": 1.2},
        "marker": {
            "color": colour,
            "size": 6,
            "symbol": ["circle" if it else "circle-open" for it in cuts["allowed"]],
        },
        "unselected": {"marker": {"opacity": 1}},
        "hovertemplate": f"Panel of %{{x}}: {value}<extra></extra>",
        "showlegend": False,
    }


def _chosen(result: MarkerResult, column: str) -> Trace:
    size, value = result.cuts.loc[result.chosen_cut, ["size", column]]
    return {
        "mode": "markers",
        "name": f"Chosen: {size:.0f}",
        "x": [size],
        "y": [value],
        "marker": {"color": style.HIGHLIGHT, "size": 13, "symbol": "diamond"},
        "hoverinfo": "skip",
    }


def _ruled_out(cuts: pd.DataFrame) -> list[dict[str, Any]]:
    """A shade over the sizes past the largest that could be chosen."""
    largest, last = cuts.loc[cuts["allowed"], "size"].max(), cuts["size"].max()
    if not largest < last:
        return []
    ends = {"x0": largest + 0.5, "x1": last + 0.5, "yref": "paper", "y0": 0, "y1": 1}
    shade = {"fillcolor": "rgba(138, 148, 158, 0.14)", "line": {"width": 0}, "layer": "below"}
    label = {"text": "Ruled out", "textposition": "top right"}
    return [{"type": "rect", "label": label, **ends, **shade}]


def _line(cuts: pd.DataFrame, cut: int, colour: str, dash: str) -> dict[str, Any]:
    size = int(cuts.loc[cut, "size"])
    ends = {"x0": size, "x1": size, "yref": "paper", "y0": 0, "y1": 1}
    return {"type": "line", "layer": "below", "line": {"color": colour, "dash": dash}, **ends}
