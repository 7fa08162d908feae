"""What the selected categories are made of."""

from functools import partial

import numpy as np
import pandas as pd

from markerscope.categories.associations import closeness, gaussian_information, gene_separation
from markerscope.categories.evidence.gene_scores import GeneScores
from markerscope.categories.methods.profile import FEWEST_TO_SHARE, centre, profile_of, project_out
from markerscope.categories.problem import Problem, Singles
from markerscope.records import Flags, Floats, Ints
from markerscope.tasks import on_threads

_DRIVEN_SHARE = 0.8
_PROFILE_BINS = 60
_STAND_INS, _STAND_IN_SIZE = 7, 20


class MemberGenes:
    """One category's genes, those that say most first."""

    def __init__(self, scores: GeneScores, category: int) -> None:
        self.scores = scores
        members = scores.problem.members(category)
        self.genes = members[np.argsort(-scores.overall[members], kind="stable")]
        self.drivers = _leading(scores.excess[self.genes])

    @property
    def single_gene(self) -> bool:
        """Whether its best gene makes up most of the category's lead over the average gene."""
        lead = self.scores.overall[self.genes] - self.scores.overall.mean()
        return bool(lead.sum() > 0 and lead[0] > 2 / 3 * lead.sum())

    @property
    def class_levels(self) -> Floats:
        """The drivers' mean log2 level in each class, less that of all the classes."""
        return np.asarray(self.scores.deviations[self.genes[self.drivers]].mean(axis=0))

    def sample_scores(self) -> Floats:
        """The drivers' first principal component, with SD 1, rising as most of them do."""
        problem = self.scores.problem
        vectors = problem.vectors[self.genes[self.drivers]].astype(np.float64)
        loadings = np.linalg.eigh(vectors @ vectors.T)[1][:, -1]
        rows = loadings @ vectors * (-1 if loadings.sum() < 0 else 1)
        return np.asarray((rows / (rows.std() or 1)).round(3)[problem.layout.row_of_sample])


def _leading(excess: Floats) -> Flags:
    """The fewest genes, of those sorted best first, that hold most of the excess."""
    before = np.cumsum(excess) - excess
    leading = before < _DRIVEN_SHARE * excess.sum()
    leading[0] = True
    return np.asarray(leading)


def member_table(
    scores: GeneScores, gene_q: Floats, order: Ints, members: list[MemberGenes]
) -> pd.DataFrame:
    problem, genes = scores.problem, np.concatenate([each.genes for each in members])
    levels = scores.deviations[genes]
    return pd.DataFrame(
        {
            "category": problem.categories[order].repeat(problem.sizes[order]),
            "gene": problem.genes[genes],
            "score": scores.overall[genes].round(3),
            "higher_in": np.array(problem.classes, dtype=object)[levels.argmax(axis=1)],
            "driver": np.concatenate([each.drivers for each in members]),
            "log2_difference": np.ptp(levels, axis=1).round(3),
            "q_value": gene_q[genes],
        }
    )


def profile_views(problem: Problem, order: Ints) -> tuple[Floats, Floats]:
    """The binned profiles of the response and of the categories, and the latter's similarity."""
    separation = gene_separation(problem.vectors, problem.codes)
    falling = np.argsort(-separation)
    information = gaussian_information(separation, problem.codes)
    closest = np.array(on_threads(partial(closeness, problem), order.tolist()))
    binned = _binned_profiles(np.vstack([information, closest]).take(falling, axis=1))
    return binned, _profile_similarity(problem, closest)


def _binned_profiles(associations: Singles) -> Floats:
    """The paper's Figure 1, over bins of genes from the most informative down. Flat is 1."""
    profiles, genes = profile_of(associations), associations.shape[1]
    edges = np.linspace(0, genes, min(_PROFILE_BINS, genes) + 1).astype(int)
    means = np.add.reduceat(profiles, edges[:-1], axis=1) / np.diff(edges)
    return np.asarray((means.T / profiles.mean(axis=1)).round(4))


def _profile_similarity(problem: Problem, closest: Singles) -> Floats:
    """Step C between the selected categories.

    The median profile of a few arbitrary sets stands in for the mean of all the categories', which
    would take longer than the whole selection.
    """
    profiles = centre(profile_of(closest))
    if len(problem.categories) >= FEWEST_TO_SHARE:
        ranked = problem.test.p_value.argsort(kind="stable")  # the same on every processor
        places = np.linspace(0, len(ranked) - 1, _STAND_INS * _STAND_IN_SIZE, dtype=int)
        correlations = problem.vectors[ranked[places]] @ problem.vectors.T
        arbitrary = np.abs(correlations).reshape(_STAND_IN_SIZE, _STAND_INS, -1).max(axis=0)
        project_out(profile_of(np.sort(arbitrary, axis=0)[_STAND_INS // 2]), profiles)
    similarity: Floats = (profiles @ profiles.T).astype(np.float64).round(4)
    np.fill_diagonal(similarity, 1)
    return similarity
