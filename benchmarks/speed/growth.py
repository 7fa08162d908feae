"""How the marker analyses grow with the study."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

import markerscope as ms
from benchmarks.speed.measuring import Row, duration, generated_matrix, peak_memory, seconds

SHAPES = [(20_000, 100), (200_000, 100), (20_000, 500), (60_000, 2_000)]


def markers(data: Path, large: bool) -> Iterator[Row]:
    """Time and peak memory beyond the input, at ten times the genes and with many samples."""
    for genes, samples in SHAPES if large else SHAPES[:-1]:
        given = generated_matrix(genes, samples)
        works = {
            "Relief-F": partial(ms.rank_genes, *given),
            "Information gain": partial(ms.rank_genes, *given, "info_gain"),
            "`select_markers`": partial(ms.select_markers, *given),
        }
        row = {"Genes x samples": f"{genes:,} x {samples:,}"}
        for label, work in works.items():
            memory = peak_memory(work)
            row[label] = f"{duration(seconds(work))}, {memory}"
        yield row
