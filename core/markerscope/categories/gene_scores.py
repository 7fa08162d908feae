"""Gene scores for asking whether a category stands out from the other genes."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from markerscope.categories.associations import explained_variance, gaussian_information
from markerscope.categories.problem import Problem, Singles, blocks

# A pattern with less variance than this many genes could be a category's own, and is left alone.
_BROAD = 50
# Scores level off beyond this multiple of the average, so that one gene cannot carry a category.
_LEVEL = 10
_POWER = 0.5


@dataclass(frozen=True, eq=False)
class GeneScorer:
    """Scores genes with the patterns that run through much of the matrix damped.

    Batch, purity or quality move thousands of genes at once, and any labelling lines up with some
    such pattern by chance. Weighting the samples by the inverse of their covariance, as
    generalised least squares does, would remove the patterns, and with them a class effect that
    acts through one. The inverse square root goes half way. It never sees the labels.
    """

    problem: Problem
    patterns: Singles  # samples x patterns: the leading principal components
    removed: Singles  # the share of each pattern's variance that is taken away
    remaining: Singles  # the share of each gene's variance that is left

    @classmethod
    def of(cls, problem: Problem) -> Self:
        vectors = problem.vectors
        genes, samples = vectors.shape
        variances, components = np.linalg.eigh(vectors.T @ vectors)
        ordinary = max(_BROAD, genes / (samples - 1))
        broad = variances > ordinary
        patterns, removed = components[:, broad], 1 - (ordinary / variances[broad]) ** _POWER
        lost = [np.square(vectors[block] @ patterns) @ removed for block in blocks(genes, samples)]
        return cls(problem, patterns, removed, 1 - np.concatenate(lost))

    def scores(self, contrasts: Singles) -> Singles:
        """Genes x labellings, with mean 0 and SD 1 within each (Efron and Tibshirani 2007)."""
        damped = contrasts - (self.patterns * self.removed) @ (self.patterns.T @ contrasts)
        explained = explained_variance(self.problem.vectors, damped)
        explained /= self.remaining[:, None]
        scores = gaussian_information(explained, self.problem.codes)
        scores /= np.maximum(_LEVEL * gene_means(scores), 1e-12)
        np.log1p(scores, out=scores)
        scores -= gene_means(scores)
        scores /= np.maximum(np.sqrt(np.einsum("gl,gl->l", scores, scores) / len(scores)), 1e-6)
        return scores


def gene_means(scores: Singles) -> Singles:
    """The mean of each column, as a product, which is several times faster than `mean`."""
    return np.asarray(np.full(len(scores), 1 / len(scores), dtype=np.float32) @ scores)


def skewness(scores: Singles) -> Singles:
    """Of each column of standardised scores."""
    return np.asarray(np.einsum("gl,gl,gl->l", scores, scores, scores) / len(scores))
