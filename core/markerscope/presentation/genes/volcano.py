"""Every gene by the size of its change and the strength of its evidence."""

from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from markerscope.genes.result import SIGNIFICANT, GeneResult
from markerscope.presentation import style
from markerscope.presentation.style import Figure, Trace, axis, escaped, figure
from markerscope.records import Floats, Ints

# One dot is drawn for each cell of this grid. The others would lie hidden under it.
_GRID = np.array([130, 100])
_MOST_LABELS = 24
_UNASKED_LABELS = 6
_LABEL_HEIGHT, _LETTER_WIDTH, _GAP, _NARROWEST = 16, 7.5, 10, 270  # pixels
_LABEL = {
    **{"font": {"size": 11, "color": "#222222"}, "bgcolor": "#ffffffd0", "borderpad": 0},
    **{"arrowhead": 0, "arrowwidth": 1, "arrowcolor": style.MUTED, "standoff": 4},
}


class Place(NamedTuple):
    left: float
    right: float
    level: float

    def meets(self, other: Place) -> bool:
        is_level = abs(self.level - other.level) < _LABEL_HEIGHT - 1
        return is_level and self.left < other.right and other.left < self.right


def volcano(result: GeneResult, markers: Iterable[str] = (), compact: bool = False) -> Figure:
    """`markers` are labelled, or else the top genes. A dot's `customdata` is its table row."""
    table = result.table.iloc[: result.tested]
    strength = -np.log10(np.maximum(table["p_value"].to_numpy(), 1e-300))
    points = np.column_stack([table["log2_fold_change"], strength])
    marked = np.flatnonzero(table.index.isin(list(markers)))
    low, high = points.min(axis=0, initial=0), points.max(axis=0, initial=1)
    low[0] = min(low[0], -high[0] / 3 * result.comparison.is_pair)
    room = (high - low) * [0.1, 0.08]
    low, high = low - room * [result.comparison.is_pair, 0.2], high + room
    shares = (points - low) / (high - low)
    traces = _dots(result, table, points, _visible(shares))
    if len(marked):
        outlined = {"size": 9, "symbol": "diamond", "line": {"color": "#222222", "width": 1}}
        traces.append(_trace(table, points, marked, "Panel's markers", "#ffd92f", **outlined))
    top = np.arange(min(len(result.significant), _UNASKED_LABELS))
    named = marked[: _MOST_LABELS // (1 + compact)] if len(marked) else top
    height = 380 if compact else 440
    size = (_NARROWEST if compact else 440, height - 130)
    comparison = escaped(result.comparison, 44)
    return figure(
        traces,
        annotations=_labels(_names(table.iloc[named]), points[named], shares[named], size),
        shapes=_threshold(table, strength),
        xaxis=axis(f"Log2 fold change<br>{comparison}", range=[low[0], high[0]]),
        yaxis=axis("Evidence, −log10 p", range=[low[1], high[1]]),
        showlegend=True,
        margin={"l": 64, "r": 8, "t": 38, "b": 82},
        height=height,
    )


def side_colours(result: GeneResult) -> dict[str, str]:
    colours = style.class_colours(result.classes)
    rest = style.colour(len(result.classes))
    return {side: colours.get(side, rest) for side in result.comparison.sides}


def _visible(shares: Floats) -> Ints:
    cells = (shares * _GRID).astype(int) @ [_GRID[1] + 1, 1]
    return np.sort(np.unique(cells, return_index=True)[1])


def _dots(result: GeneResult, table: pd.DataFrame, points: Floats, rows: Ints) -> list[Trace]:
    differs = table["q_value"].to_numpy()[rows] < SIGNIFICANT
    higher, colours = table["higher_in"].iloc[rows].to_numpy(), side_colours(result)
    traces = [_trace(table, points, rows[~differs], "", "#aab2ba", size=5, opacity=0.55)]
    for side, colour in colours.items():
        if len(own := rows[differs & (higher == side)]):
            name = f"Higher in {side}" if result.comparison.is_pair else side
            name = name if len(colours) <= 10 else ""
            traces.append(_trace(table, points, own, name, colour, size=5, opacity=0.8))
    return traces


def _trace(
    table: pd.DataFrame, points: Floats, rows: Ints, name: str, colour: str, **marker: Any
) -> Trace:
    return {
        "mode": "markers",
        "name": escaped(name, 28),
        "showlegend": bool(name),
        "x": points[rows, 0].round(3).tolist(),
        "y": points[rows, 1].round(2).tolist(),
        "customdata": rows.tolist(),
        "hovertext": _names(table.iloc[rows]),
        "hoverinfo": "text",
        "marker": {"color": colour, **marker},
        "unselected": {"marker": {"opacity": marker.get("opacity", 1)}},
    }


def _names(genes: pd.DataFrame) -> list[str]:
    names = zip(genes["symbol"].tolist(), genes.index.tolist(), strict=True)
    return [escaped(symbol or identifier, 18) for symbol, identifier in names]


def _threshold(table: pd.DataFrame, strength: Floats) -> list[dict[str, Any]]:
    found = strength[table["q_value"] < SIGNIFICANT]
    if not len(found):
        return []
    line = {"color": style.MUTED, "dash": "dot", "width": 1}
    ends = {"xref": "paper", "x0": 0, "x1": 1, "y0": found.min(), "y1": found.min()}
    return [{"type": "line", "line": line, **ends}]


def _labels(names: list[str], points: Floats, shares: Floats, size: tuple[int, int]) -> list[Any]:
    """Each beside its dot, moved up or down until it clears the other labels and marked dots.

    `shares` are the dots' places in a plot of about `size` pixels.
    """
    taken = [Place(x - 5, x + 5, y) for x, y in shares * size]
    labels = []
    for name, point, share in zip(names, points, shares, strict=True):
        (x, y), reach = share * size, _GAP + _LETTER_WIDTH * len(name)
        room = {1: (1 - share[0]) * _NARROWEST, -1: share[0] * _NARROWEST}
        outward = (1, -1) if point[0] > 0 else (-1, 1)
        sides = [side for side in outward if room[side] >= reach] or [
            max(room, key=room.__getitem__)
        ]
        spans = {1: (_GAP, reach), -1: (-reach, -_GAP)}
        places = {
            (side, rise): Place(x + spans[side][0], x + spans[side][1], y + rise)
            for rise in _LABEL_HEIGHT * np.array([0, 1, -1, 2, -2, 3, -3, 4, -4, 5, -5])
            for side in sides
            if rise == 0 or _LABEL_HEIGHT / 2 < y + rise < size[1] - _LABEL_HEIGHT / 2
        }
        clashes = {move: sum(map(place.meets, taken)) for move, place in places.items()}
        side, rise = min(clashes, key=clashes.__getitem__)
        taken.append(places[side, rise])
        offset = {"ax": _GAP * side, "ay": -int(rise), "xanchor": "left" if side > 0 else "right"}
        labels.append({"x": point[0], "y": point[1], "text": f"<b>{name}</b>", **offset, **_LABEL})
    return labels
