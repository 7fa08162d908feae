"""Time against GSEApy and camera, and growth: python -m benchmarks.categories.speed"""

import os
from collections.abc import Callable
from functools import partial
from pathlib import Path

import gseapy
import joblib
import numpy as np
import pandas as pd

import markerscope as ms
from benchmarks.categories.peers import prerank, run_camera
from benchmarks.categories.studies import read
from benchmarks.cohorts import data_folder
from benchmarks.markdown import print_table
from benchmarks.speed.measuring import duration, peak_memory, seconds
from markerscope.categories.candidates.terms import prepare_categories
from markerscope.categories.methods.registry import METHODS

# Genes, samples and gene sets: the usual size, ten times the genes or the sets, and large studies.
SHAPES = [
    (8_000, 100, 1_300),
    (80_000, 100, 1_300),
    (8_000, 100, 13_000),
    (20_000, 500, 1_300),
    (60_000, 2_000, 1_300),
]


def against_gseapy(data: Path) -> pd.DataFrame:
    """Whole calls with q-values, on the prostate study and the paper's GO filter."""
    os.environ["MARKERSCOPE_DATA"] = str(data)
    given = prepare_categories(read("singh"), ms.CategorySettings(max_size=None))
    X, y, sets = given.expression, given.cohort.design.codes, given.gene_sets
    own = {
        method.label: seconds(partial(ms.select_categories, X, y, sets, method=name), runs=7)
        for name, method in METHODS.items()
    }
    options = {"min_size": 1, "max_size": X.shape[1], "threads": joblib.cpu_count()}
    labels, problem = y.astype(str).tolist(), given.problem()
    matching, testing = np.min([run_camera(problem)[1:] for _ in range(3)], axis=0)
    peers = {
        "GSEApy, 1,000 label permutations (300x)": seconds(
            partial(gseapy.gsea, X.T, sets, labels, permutation_num=1000, **options)
        ),
        "GSEApy's prerank (2x)": seconds(partial(prerank, problem, 1000, joblib.cpu_count())),
        "limma's camera, from the sets' names (2x)": matching + testing,
        "camera, given the genes' positions": testing,
    }
    rows = {"Markerscope": {"Time": ""} | {name: duration(time) for name, time in own.items()}}
    for peer, time in peers.items():
        rows[peer] = {"Time": duration(time)} | {it: f"{time / own[it]:.1f}x" for it in own}
    return pd.DataFrame(rows).T.rename_axis("Against (target)")


def generated(
    genes: int, samples: int, sets: int
) -> tuple[pd.DataFrame, list[int], dict[int, list[int]]]:
    """Noise, with sets whose sizes are spread like GO's."""
    random = np.random.default_rng(0)
    sizes = np.minimum(10 + random.lognormal(2.3, 1.4, sets).astype(int), 500)
    gene_sets = {
        name: random.choice(genes, size, replace=False).tolist() for name, size in enumerate(sizes)
    }
    X = pd.DataFrame(random.normal(size=(samples, genes)), copy=False)
    return X, [sample % 2 for sample in range(samples)], gene_sets


def cost(work: Callable[[], object]) -> str:
    """The time, and the peak memory beyond the input. Tracing the memory slows the first run."""
    memory = peak_memory(work)
    return f"{duration(seconds(work))}, {memory}"


def growth() -> pd.DataFrame:
    rows = {}
    ms.select_categories(*generated(600, 20, 30), method="profile")  # compiles
    for shape in SHAPES:
        given = generated(*shape)
        rows[" x ".join(f"{count:,}" for count in shape)] = {
            METHODS[name].label: cost(partial(ms.select_categories, *given, method=name))
            for name in ("conditional", "profile")
        }
    return pd.DataFrame(rows).T.rename_axis("Genes x samples x sets")


if __name__ == "__main__":
    print_table("On the prostate study", against_gseapy(data_folder()))
    print_table("Growth", growth())
