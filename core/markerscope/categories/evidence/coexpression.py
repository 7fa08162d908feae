"""How genes move together within the classes, where the classes themselves cannot cause it."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import linalg, sparse, special

from markerscope.categories.problem import Problem, Singles
from markerscope.records import Floats, Ints

_PATTERNS = 8
_GENES_FOR_PATTERNS = 1000
_CHANCE = 0.05


@dataclass(frozen=True, eq=False)
class Coexpression:
    problem: Problem
    explained: Singles  # rows x terms: an orthonormal basis of what the model explains
    scales: Singles  # what gives each gene's residuals unit length
    differences: Singles  # genes x terms: the class differences, on that scale

    @classmethod
    def of(cls, problem: Problem) -> Self:
        explained = problem.layout.basis.astype(np.float32)
        along = problem.vectors @ explained
        left = 1 - np.square(along).sum(axis=1)
        scales = np.where(left > 1e-4, np.maximum(left, 1e-4) ** -0.5, 0)
        return cls(problem, explained, scales, along * scales[:, None])

    def residuals(self, genes: Ints) -> Singles:
        vectors = self.problem.vectors[genes]
        left = vectors - vectors @ self.explained @ self.explained.T
        return np.asarray(left * self.scales[genes, None])

    def loadings(self, weights: Floats) -> Singles:
        """Genes x patterns: correlations with the first principal components of the residuals."""
        residuals = self.residuals(np.argsort(-weights, kind="stable")[:_GENES_FOR_PATTERNS])
        is_wide = residuals.shape[1] > len(residuals)
        gram = residuals @ residuals.T if is_wide else residuals.T @ residuals
        leading = max(len(gram) - _PATTERNS, 0), len(gram) - 1
        variances, patterns = linalg.eigh(gram, subset_by_index=leading)
        real = variances > 1e-2
        patterns = patterns[:, real]
        if is_wide:
            patterns = residuals.T @ patterns / np.sqrt(variances[real])
        return np.asarray(self.problem.vectors @ patterns * self.scales[:, None])

    def mean_correlation(self) -> Floats:
        """Between two genes of each category, as camera takes it (Wu and Smyth 2012)."""
        problem, members = self.problem, self.problem.membership
        scaled = (self.scales[members.indices], members.indices, members.indptr)
        sums = sparse.csr_array(scaled, members.shape) @ problem.vectors
        squares = np.square(sums).sum(axis=1) - np.square(sums @ self.explained).sum(axis=1)
        sizes = problem.sizes
        return np.asarray((squares - members @ (self.scales > 0)) / np.maximum(sizes**2 - sizes, 1))

    def among(self, followers: Ints) -> Followers:
        residuals = np.ascontiguousarray(self.residuals(followers).T)
        return Followers(self, residuals, self.differences[followers])


@dataclass(frozen=True, eq=False)
class Followers:
    """Some genes, of which it is asked whether they only follow others."""

    coexpression: Coexpression
    residuals: Singles  # rows x these genes
    differences: Singles

    def reach(self, leaders: Ints) -> Singles:
        """From 0 to 1, for each: how far it only follows one of the `leaders`.

        It must correlate beyond the most that so many pairs give by chance, so a small study finds
        none. And following must explain its difference between the classes.
        """
        problem, reach = self.coexpression.problem, np.zeros(len(self.differences), np.float32)
        df = problem.layout.df - 1
        if df < 1 or not len(leaders):
            return reach
        t = float(special.stdtrit(df, _CHANCE / 2 / len(leaders) / len(problem.genes)))
        by_chance = min(abs(t) / (t * t + df) ** 0.5, 0.999)
        correlations = self.coexpression.residuals(leaders) @ self.residuals
        close = np.flatnonzero(np.abs(correlations) > by_chance)
        leader, follower = np.divmod(close, len(reach))
        r = correlations.ravel()[close]
        led, own = self.coexpression.differences[leaders[leader]], self.differences[follower]
        explained = r * (led * own).sum(axis=1) / np.maximum(np.square(own).sum(axis=1), 1e-12)
        closeness = np.minimum((np.abs(r) - by_chance) / (1 - by_chance), 1) ** 2
        np.maximum.at(reach, follower, closeness * np.minimum(explained, 1))
        return reach
