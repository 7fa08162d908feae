"""The usual enrichment methods, on the same values, design and sets as Markerscope's.

Each gives every category a score, the higher the better.
"""

import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from markerscope.categories.problem import Problem
from markerscope.records import Floats
from markerscope.statistics.moderation import moderate
from markerscope.tasks import runs

LISTED_GENES = 500
PRERANK_PERMUTATIONS = 100  # they only scale the enrichment scores, since no p-value is used
PADOG_PERMUTATIONS = 1000


def over_representation(problem: Problem) -> Floats:
    """Fisher's test of the 500 genes that rise most, and of those that fall most."""
    order = np.nan_to_num(problem.test.statistic).argsort()
    hits = [problem.membership[:, end[:LISTED_GENES]].sum(axis=1) for end in (order, order[::-1])]
    tails = stats.hypergeom.sf(np.array(hits) - 1, len(order), LISTED_GENES, problem.sizes)
    return np.asarray(-tails.min(axis=0))


def prerank(problem: Problem, permutations: int = PRERANK_PERMUTATIONS, threads: int = 1) -> Floats:
    """GSEApy on the moderated t, by absolute normalised enrichment score."""
    import gseapy

    genes = np.char.add("G", np.arange(len(problem.genes)).astype(str))
    sets = {str(c): genes[problem.members(c)].tolist() for c in range(len(problem.categories))}
    ranking = pd.Series(np.nan_to_num(problem.test.statistic), genes).sort_values(ascending=False)
    options = {"min_size": 1, "max_size": len(genes), "threads": threads, "seed": 0}
    found = gseapy.prerank(ranking, sets, permutation_num=permutations, **options).res2d
    return np.nan_to_num(found.set_index("Term")["NES"].reindex(list(sets)).to_numpy(float)) ** 2


def camera(problem: Problem) -> Floats:
    return -run_camera(problem)[0]


def run_camera(problem: Problem) -> tuple[Floats, float, float]:
    """limma's p-values, and its seconds for matching the sets' genes and for the tests."""
    layout = problem.layout
    values = problem.vectors * problem.lengths[:, None] + problem.fit.mean_level[:, None]
    design = np.column_stack(
        [np.eye(layout.blocks.max() + 1)[layout.blocks], layout.terms[:, ::-1]]
    )
    sets = (" ".join(map(str, problem.members(c) + 1)) for c in range(len(problem.categories)))
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        values.tofile(folder / "values")
        np.savetxt(folder / "design", design)
        (folder / "sets").write_text("\n".join(sets) + "\n")
        script = Path(__file__).with_name("camera.R")
        printed = subprocess.run(["Rscript", script, name], check=True, capture_output=True).stdout
    matching, testing, *p_values = map(float, printed.split())
    return np.array(p_values), matching, testing


def padog(problem: Problem) -> Floats:
    """Tarca et al. (2012), written here after its Bioconductor source, which Debian lacks.

    It differs in one thing: the shuffles keep the prior variance of the real labels.
    """
    layout, own = problem.layout, problem.fit.residual_variance
    moderated, prior_df = moderate(own, problem.fit.sums.df, np.zeros(len(own)))
    prior_df = min(prior_df, 1e4)
    prior_squares = np.nanmedian(moderated * (prior_df + layout.df) - own * layout.df)
    labellings = np.vstack([problem.codes, problem.shuffles(PADOG_PERMUTATIONS, seed=0)])
    weights, parts = _padog_weights(problem), []
    for block in runs(len(labellings), len(own)):
        contrasts = layout.centre(labellings[block].T.astype(float))
        along = problem.vectors @ (contrasts / np.linalg.norm(contrasts, axis=0))
        left = np.maximum(1 - along**2, 0) + prior_squares / problem.lengths[:, None] ** 2
        parts.append(problem.membership @ stats.zscore(weights[:, None] * abs(along) / left**0.5))
    raw = np.hstack(parts) / np.sqrt(problem.sizes)[:, None]
    scores = stats.zscore(raw)
    p_values = (scores[:, 1:] > scores[:, :1]).mean(axis=1)
    return np.lexsort((raw[:, 0], -p_values)).argsort().astype(float)


def _padog_weights(problem: Problem) -> Floats:
    """From 2 for a gene of one set, down to 1 for those in most."""
    counts = problem.membership.sum(axis=0)
    held = counts[counts > 0]
    most = np.quantile(held, 0.99)
    most = most if most > held.mean() + 3 * held.std(ddof=1) else held.max()
    rarity = (most - np.minimum(counts, most)) / max(most - held.min(), 1)
    return np.where(counts > 0, 1 + np.sqrt(rarity), 1)


def size_alone(problem: Problem) -> Floats:
    return problem.sizes.astype(float)


PEERS: dict[str, Callable[[Problem], Floats]] = {
    "Over-representation": over_representation,
    "Preranked GSEA": prerank,
    "camera": camera,
    "PADOG": padog,
    "Size alone": size_alone,
}
