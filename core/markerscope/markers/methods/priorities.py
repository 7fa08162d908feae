"""The default method's first step: from a ranker's scores to the genes worth an assay."""

import numpy as np
from scipy.special import ndtri, stdtrit

from markerscope.markers.methods.gene_lists import GeneLists
from markerscope.markers.methods.training import TrainingSet
from markerscope.markers.rankers.moderated import class_boosts
from markerscope.markers.rankers.summary import ClassSummary
from markerscope.preparation.normalisation import FEWEST_UNTARGETED
from markerscope.records import Flags, Floats, Ints

# A gene that chance could explain is taken for noise below this share of the best gene's effect.
_WEAKEST_SHARE = 0.5
_UNIDENTIFIED_WEIGHT = 0.5


def prioritise(
    scores: Floats, summary: ClassSummary, training: TrainingSet, lists: GeneLists
) -> tuple[Floats, Flags]:
    """The ranker's scores, weighted for a laboratory, and the genes that are taken for noise.

    Each class, and so each direction, gets its share of the top.
    """
    eligible = summary.usable.copy()
    eligible[lists.exclude] = False
    effect = summary.effect * eligible
    t, doubtful, beyond_doubt = _t_statistics(summary, training)
    weights = level_weights(summary) * lists.genes.weights(_UNIDENTIFIED_WEIGHT)
    # However faint, a marker beyond doubt stays ahead of every gene that chance could explain.
    clear = t > beyond_doubt
    weights[clear] = np.maximum(weights[clear], beyond_doubt / t[clear])
    strengths = np.sqrt(np.maximum(scores, 0)) * weights * agreement(summary, training)
    weak = (t < doubtful) & (effect < _WEAKEST_SHARE * _best_of_its_class(effect, summary))
    boosts = np.where(weak, 1, class_boosts(strengths * eligible, summary.marked))
    return np.round((strengths * boosts) ** 2, 12), weak


def _t_statistics(summary: ClassSummary, training: TrainingSet) -> tuple[Floats, float, float]:
    """With no SD below the noise. Then Bonferroni's bounds at 5%: the normal one, and Student's."""
    sizes, model = training.subjects_per_class, training.linear_model
    errors = np.sqrt(1 / sizes + 1 / np.maximum(sizes.sum() - sizes, 1))[summary.marked]
    df = max(model.df if model else sizes.sum() - len(sizes), 1)
    tail = 0.025 / max(int(summary.usable.sum()), 1)
    t = summary.gap / (errors * np.maximum(summary.sd, summary.noise))
    return t, -ndtri(tail), -stdtrit(df, tail)


def level_weights(summary: ClassSummary) -> Floats:
    """The root of the share of genes below a gene's highest class. Faint ones seldom carry over."""
    typical = np.sort((summary.origin + summary.means.mean(axis=0))[summary.usable])
    if len(typical) < FEWEST_UNTARGETED:
        return np.ones(len(summary.sd))
    grid = np.linspace(0, 1, 101)
    percentiles = typical[np.round(grid * (len(typical) - 1)).astype(int)]
    highest = summary.origin + summary.means.max(axis=0)
    return np.asarray(np.sqrt(np.interp(highest, percentiles, grid)))


def agreement(summary: ClassSummary, training: TrainingSet) -> Floats | float:
    """Where there are several cohorts, the root of the share of a gene's gap that all show."""
    cohorts = training.by_cohort()
    if len(cohorts) < 2:
        return 1.0
    genes = np.arange(len(summary.sd))
    pooled, *own = (
        it.means[summary.marked, genes] - it.means.mean(axis=0) for it in (summary, *cohorts)
    )
    shares = np.divide(own, pooled, out=np.zeros((len(own), len(genes))), where=pooled != 0)
    return np.asarray(np.sqrt(np.clip(shares.min(axis=0), 0, 1)))


def _best_of_its_class(effect: Floats, summary: ClassSummary) -> Floats:
    """With two classes, every gene makes the same comparison."""
    if len(summary.sizes) == 2:
        return np.array(effect.max())
    best = np.zeros(len(summary.sizes))
    np.maximum.at(best, summary.marked, effect)
    return best[summary.marked]


def best_genes(scores: Floats, count: int, usable: Flags, lists: GeneLists) -> Ints:
    """One place for each gene, which a wanted probe takes before the best one."""
    eligible = usable.copy()
    eligible[lists.exclude] = False
    columns = np.flatnonzero(eligible)
    return lists.genes.distinct(columns, scores[columns], count, taken=lists.pinned)
