"""A gene's values by class, and the top genes together."""

import numpy as np
import pandas as pd

from markerscope.genes.result import GeneResult
from markerscope.presentation import style
from markerscope.presentation.genes.heatmap import expression_heatmap
from markerscope.presentation.genes.words import gene_labels
from markerscope.presentation.style import Figure, Trace, axis, escaped, figure, named_axis

_FEWEST_IN_A_BOX = 5
_GOLDEN = 0.618034  # its multiples spread dots evenly, and alike for every gene


def heatmap(result: GeneResult) -> Figure:
    """By class where the samples' values are absent."""
    if (scores := result.sample_values) is None:
        scores, classes = result.class_means, result.class_means.index.to_series()
    else:
        classes = pd.Series(result.sample_classes, scores.index)
    labels = gene_labels(result.table.loc[scores.columns])
    return expression_heatmap(scores, classes, labels, style.class_colours(result.classes))


def gene_plot(result: GeneResult, values: pd.DataFrame) -> Figure:
    """`values` is what `gene_values` gives. The dots of a subject in several classes are joined."""
    sides = result.comparison.sides
    compared = [side for side in sides[:: -1 if len(sides) == 2 else 1] if side in result.classes]
    classes = [*compared, *(name for name in result.classes if name not in compared)]
    place = pd.Index(classes).get_indexer(values["class"])
    dots = values.assign(place=place, x=place + (values["subject"] * _GOLDEN % 1 - 0.5) * 0.4)
    dots = dots.dropna().sort_values(["subject", "place"])
    colours = style.class_colours(result.classes)
    boxes = [_class_dots(own, colours[name]) for name, own in dots.groupby("class")]
    many = len(classes) > 4
    return figure(
        [*_pair_lines(dots), *(trace for traces in boxes for trace in traces)],
        xaxis=named_axis(
            [escaped(name, 16, 1 if many else 2) for name in classes],
            range=[-0.6, len(classes) - 0.4],
            tickangle=-45 if many else 0,
        ),
        yaxis=axis("Normalised level, log2"),
        showlegend=False,
        margin={"l": 64, "r": 8, "t": 10, "b": 100 if many else 40},
        height=340,
    )


def _class_dots(dots: pd.DataFrame, colour: str) -> list[Trace]:
    points = {
        "mode": "markers",
        "x": dots["x"].round(3).tolist(),
        "y": dots["value"].round(3).tolist(),
        "marker": {
            "color": colour,
            "size": 9 if len(dots) < 15 else 6,
            "opacity": 0.85,
            "symbol": np.where(dots["detected"], "circle", "circle-open").tolist(),
        },
        "hovertext": [
            escaped(sample) + ("" if seen else ", not detected")
            for sample, seen in dots["detected"].items()
        ],
        "hoverinfo": "text+y",
    }
    box = {
        "type": "box",
        "x0": int(dots["place"].iloc[0]),
        "y": points["y"],
        "width": 0.6,
        "boxpoints": False,
        "line": {"color": colour, "width": 1.2},
        "fillcolor": "rgba(0, 0, 0, 0)",
        "hoverinfo": "skip",
    }
    return [box, points] if len(dots) >= _FEWEST_IN_A_BOX else [points]


def _pair_lines(dots: pd.DataFrame) -> list[Trace]:
    means = dots.groupby(["subject", "place"])[["x", "value"]].mean()
    subjects = means.index.get_level_values("subject").to_numpy()
    starts = np.flatnonzero(subjects[1:] == subjects[:-1])
    if not len(starts):
        return []
    x, y = (
        [end for at in starts for end in (column[at], column[at + 1], None)]
        for column in means.to_numpy().round(3).T.tolist()
    )
    line = {"color": "rgba(138, 148, 158, 0.55)", "width": 1}
    return [{"mode": "lines", "x": x, "y": y, "line": line, "hoverinfo": "skip"}]
