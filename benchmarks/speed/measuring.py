"""Inputs, clocks and the row in which a race against a peer is reported."""

import time
import tracemalloc
from collections.abc import Callable
from functools import cache
from pathlib import Path

import numpy as np

import markerscope as ms
from markerscope.records import Floats, Ints

Row = dict[str, str]


@cache
def public_matrix(data: Path, name: str) -> tuple[Floats, Ints]:
    """All the samples of a study, such as "studies/singh", as read."""
    study = ms.read_study(data / name / "expression.tsv.gz", data / name / "samples.tsv")
    return study.expression.to_numpy(), np.unique(study.labels, return_inverse=True)[1]


def generated_matrix(genes: int, samples: int) -> tuple[Floats, Ints]:
    """Two classes that differ weakly in 50 genes, so that most samples are support vectors."""
    codes = np.arange(samples) % 2
    values = np.random.default_rng(0).normal(8, 1, (samples, genes))
    values[:, :50] += 0.2 * codes[:, None]
    return values, codes


def describe(name: str, values: Floats, codes: Ints) -> str:
    return f"{Path(name).name}, {values.shape[1]:,} x {len(codes):,}, {codes.max() + 1} classes"


def seconds(work: Callable[[], object], runs: int = 1) -> float:
    """The best time on the clock."""
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_memory(work: Callable[[], object]) -> str:
    """The most that the work allocates beyond its input. Running it also warms it up."""
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return f"{peak / 1e6:,.1f} MB"


def peak_gigabytes(status: str) -> float:
    """From a process's status in Linux's /proc: `getrusage` would start at the parent's peak."""
    _, _, peak = status.partition("VmHWM:")
    return int(peak.split()[0]) * 1024 / 1e9 if peak else np.nan


def duration(time_taken: float) -> str:
    return f"{time_taken:,.1f} s" if time_taken >= 1 else f"{time_taken * 1e3:,.1f} ms"


def race(work: Callable[[], object], peer_seconds: float, target: float, runs: int = 5) -> Row:
    memory = peak_memory(work)
    own = seconds(work, runs)
    ratio = peer_seconds / own
    return {
        "Markerscope": duration(own),
        "Peer": duration(peer_seconds),
        "Speed-up": f"{ratio:,.1f}x",
        "Target": f"{target}x, {'met' if ratio >= target else 'missed'}",
        "Peak memory": memory,
    }
