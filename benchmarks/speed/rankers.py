"""`rank_genes`, its checks of the input included, against fast-select and Weka."""

import warnings
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import markerscope as ms
from benchmarks.speed import weka
from benchmarks.speed.measuring import Row, describe, generated_matrix, public_matrix, race, seconds
from markerscope.markers.rankers import RANKERS
from markerscope.records import Floats, Ints

STUDIES = ["studies/alon", "studies/singh", "more/tcga_breast", "more/pbmc"]
# Weka gets this many genes at most, and its time, which is linear in them, is scaled up.
WEKA_GENES = 15_000


def _inputs(data: Path, large: bool) -> Iterator[tuple[str, Floats, Ints]]:
    for name in STUDIES:
        yield name, *public_matrix(data, name)
    for shape in [(20_000, 500), (60_000, 2_000)][: 1 + large]:
        yield "generated", *generated_matrix(*shape)


def relieff(data: Path, large: bool) -> Iterator[Row]:
    """Relief-F against fast-select on all cores, both with ten neighbours."""
    from fast_select import ReliefF

    warnings.filterwarnings("ignore", "n_neighbors")  # both methods cope with a small class
    peer = ReliefF(n_neighbors=10, backend="cpu", discrete_limit=0)
    peer.fit(*generated_matrix(100, 30))
    for name, values, codes in _inputs(data, large):
        runs = 5 if values.size < 1e8 else 1
        peer_seconds = seconds(partial(peer.fit, values, codes), runs)
        row = race(partial(ms.rank_genes, values, codes), peer_seconds, 2, runs)
        yield {"Study": describe(name, values, codes)} | row


def intervals(data: Path, large: bool) -> Iterator[Row]:
    """Information gain and chi-squared against warm Weka, timed on at most 15,000 genes."""
    for name, values, codes in _inputs(data, large):
        shown = values[:, :WEKA_GENES]
        for ranker in ("info_gain", "chi_squared"):
            peer_seconds, expected = weka.rank(ranker, shown, codes, 4 if shown.size < 5e6 else 2)
            work = partial(ms.rank_genes, values, codes, ranker)
            row = race(work, peer_seconds * values.size / shown.size, 3, 2)
            gap = np.abs(work()[:WEKA_GENES] - expected).max()
            label = {"Study": describe(name, values, codes), "Ranker": RANKERS[ranker].label}
            yield label | row | {"Largest difference": f"{gap:.0e}"}
