"""GO terms in their graph, drawn as an outline: one term to a row, under its nearest ancestor."""

from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import TopologicalSorter

import numpy as np

from markerscope.categories.analysis import CategoryAnalysis
from markerscope.presentation.categories.rows import clickable, label_trace, pixel_rows, stack
from markerscope.presentation.style import ACCENT, HIGHLIGHT, MUTED, Figure, Trace, escaped, figure

# In pixels on a phone. On a wider screen the indents stretch and the labels only gain room.
_WIDTH = 335
_INDENT = 13
_CHARACTER = 6.6
_RELATIONS = {"is_a": "is a", "part_of": "is part of"}

Point = tuple[float, float]


@dataclass(frozen=True)
class Lineage:
    """The stored part of the graph, which holds every ancestor of the selected terms."""

    parents: dict[str, dict[str, str]]  # term -> parent -> relation
    ancestors: dict[str, set[str]]

    @classmethod
    def of(cls, analysis: CategoryAnalysis) -> Lineage:
        assert analysis.graph is not None
        parents: dict[str, dict[str, str]] = {term: {} for term in analysis.selected.index}
        for term, parent, relation in analysis.graph.itertuples(index=False):
            parents.setdefault(term, {})[parent] = relation
            parents.setdefault(parent, {})
        ancestors: dict[str, set[str]] = {}
        for term in TopologicalSorter(parents).static_order():
            ancestors[term] = set(parents[term]).union(*(ancestors[p] for p in parents[term]))
        return cls(parents, ancestors)

    def nearest(self, terms: set[str]) -> list[str]:
        """Those of the terms that are above none of the others, the deepest first."""
        above = set().union(*(self.ancestors[term] for term in terms))
        return sorted(terms - above, key=lambda term: (-len(self.ancestors[term]), term))

    def path_to_root(self, term: str) -> Iterator[str]:
        """By the most general parent at each step, which keeps the path short."""
        while self.parents[term]:
            term = min(self.parents[term], key=lambda parent: (len(self.ancestors[parent]), parent))
            yield term


def graph_figure(analysis: CategoryAnalysis, chosen: str | None = None) -> Figure:
    """The selected terms, with the closest ancestor that each shares with another."""
    lineage, selected = Lineage.of(analysis), set(analysis.selected.index)
    shown = selected | {term for term, parents in lineage.parents.items() if not parents}
    for term in selected:
        of_others = set().union(*(lineage.ancestors[o] | {o} for o in selected - {term}))
        shown.update(lineage.nearest(lineage.ancestors[term] & of_others)[:1])
    return _outline(analysis, lineage, shown, chosen)


def hierarchy_figure(analysis: CategoryAnalysis, category: str) -> Figure:
    """One selected term with its parents, a path to the root, and its largest children."""
    lineage = Lineage.of(analysis)
    children = {term for term, parents in lineage.parents.items() if category in parents}
    shown = {category, *lineage.parents[category], *lineage.path_to_root(category), *children}
    return _outline(analysis, lineage, shown, category)


def _outline(
    analysis: CategoryAnalysis, lineage: Lineage, shown: set[str], chosen: str | None
) -> Figure:
    above = {term: lineage.nearest(lineage.ancestors[term] & shown) for term in shown}
    depths = dict(_rows({term: next(iter(above[term]), None) for term in shown}, None, 0))
    places = {term: place for place, term in enumerate(analysis.selected.index, start=1)}
    indent = min(_INDENT, 130 / max(1, *depths.values()))
    x = {term: 8 + indent * depth for term, depth in depths.items()}
    labels = [_label(analysis, term, places.get(term), x[term]) for term in depths]
    middles, bottoms = stack(labels, gap=10)
    at = {term: (x[term], y) for term, y in zip(depths, middles.tolist(), strict=True)}
    colours = [HIGHLIGHT if t == chosen else ACCENT if t in places else MUTED for t in depths]
    sizes = [11 if term in places else 7 for term in depths]
    nodes = label_trace(labels, list(x.values()), middles) | {
        "mode": "markers+text",
        "marker": {"color": colours, "size": sizes, "opacity": 1, "line": {"width": 0}},
        "hovertext": [_hover(analysis, lineage, term) for term in depths],
        "hoverinfo": "text",
        **clickable([places.get(term, 0) for term in depths]),
    }
    return figure(
        [*_edges(above, lineage, at, chosen), nodes],
        xaxis={"range": [0, _WIDTH], "visible": False},
        showlegend=False,
        **pixel_rows(bottoms[-1] + 6, top=8, bottom=8),
    )


def _rows(
    homes: dict[str, str | None], parent: str | None, depth: int
) -> Iterator[tuple[str, int]]:
    """Each term and its depth. Leaves come first, close to the term that they hang from."""
    children = [term for term, home in homes.items() if home == parent]
    for term in sorted(children, key=lambda term: (term in homes.values(), term)):
        yield term, depth
        yield from _rows(homes, term, depth + 1)


def _edges(
    above: dict[str, list[str]], lineage: Lineage, at: dict[str, Point], chosen: str | None
) -> list[Trace]:
    """An elbow to the parent that a term sits under, and arcs to the chosen term's others.

    Arcs for every term would be a tangle. Hovering over a term lists all its parents.
    """
    paths: dict[str, list[tuple[float | None, float | None]]] = {"solid": [], "dot": []}
    for term in at:
        for rank, parent in enumerate(above[term] if term == chosen else above[term][:1]):
            (x0, y0), (x1, y1) = at[parent], at[term]
            path = [(x0, y0), (x0, y1), (x1, y1)] if rank == 0 else _arc(at, parent, term)
            paths["solid" if parent in lineage.parents[term] else "dot"] += [*path, (None, None)]
    return [
        {
            "type": "scatter",
            "mode": "lines",
            "x": [x for x, _ in points],
            "y": [y for _, y in points],
            "line": {"color": MUTED, "width": 1.2, "dash": dash},
            "hoverinfo": "skip",
        }
        for dash, points in paths.items()
    ]


def _arc(at: dict[str, Point], parent: str, term: str) -> list[Point]:
    """A curve that keeps to the left of the rows that it passes."""
    (x0, y0), (x1, y1) = at[parent], at[term]
    left = min(x for x, y in at.values() if min(y0, y1) <= y <= max(y0, y1)) - _INDENT / 2
    t = np.linspace(0, 1, 24)
    x = left + (x0 - left) * (1 - t) ** 8 + (x1 - left) * t**8
    y = y0 + (y1 - y0) * (3 * t**2 - 2 * t**3)
    return list(zip(x.round(1).tolist(), y.round(1).tolist(), strict=True))


def _label(analysis: CategoryAnalysis, term: str, place: int | None, left: float) -> str:
    title, size = analysis.terms.loc[term, ["title", "size"]]
    text = f"{place}. {title}" if place else title
    label = escaped(f"{text}\N{NO-BREAK SPACE}({size:,})", int((_WIDTH - left) / _CHARACTER), 6)
    return f"<b>{label}</b>" if place else label


def _hover(analysis: CategoryAnalysis, lineage: Lineage, term: str) -> str:
    titles = analysis.terms["title"]
    relations = [
        escaped(f"{_RELATIONS.get(relation, relation)} {titles[parent]}", 50, 3)
        for parent, relation in lineage.parents[term].items()
    ]
    return "<br>".join([f"<b>{escaped(term)}</b>", *relations])
