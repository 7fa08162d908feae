"""Steps B to D of Huang and Chow (2007): select categories by their profiles in gene space."""

from collections.abc import Callable
from functools import cache

import numpy as np

from markerscope.categories.associations import SHARPNESS, closeness, histogram_information
from markerscope.categories.problem import Problem, Singles, blocks
from markerscope.categories.search import Search, Selection
from markerscope.compiled import kernel
from markerscope.errors import InputError
from markerscope.records import Floats, Ints
from markerscope.tasks import Progress

# Given every category's similarity to the response, the chosen ones' similarities to every
# category, and the chosen: the merit of the chosen with each category added.
Merit = Callable[[Floats, Floats, list[int]], Floats]

_MOST_CELLS = 500_000_000


def select_by_profile(search: Search, progress: Progress, *, merit: Merit) -> Selection:
    problem = search.problem
    profiles = category_profiles(problem, progress)
    labellings = np.vstack([problem.codes, search.resamples])
    responses = profile_of(histogram_information(problem.vectors, labellings).T)
    _prepare_for_correlation(profiles, responses)
    relevance = (responses @ profiles.T).astype(np.float64)

    @cache
    def similarity(category: int) -> Floats:
        return np.asarray(profiles @ profiles[category], dtype=np.float64)

    runs = []
    for row in relevance:
        progress(0.9 + 0.1 * len(runs) / len(relevance), "Selecting categories")
        runs.append(forward_selection(row, similarity, search.n, merit))
    order, merits = runs[0]
    return Selection(
        order=order,
        gains=np.diff(merits, prepend=0.0),
        relevance=relevance[0],
        closeness=np.array([closeness(problem, category) for category in order], np.float64),
        reselected=np.array([order for order, _ in runs[1:]]),
    )


def profile_of(associations: Singles) -> Singles:
    """Step B, in place and up to a constant: (1 + s)^6, or (1 + MI)^6 for the response."""
    associations += 1
    associations **= SHARPNESS
    return associations


def category_profiles(problem: Problem, progress: Progress) -> Singles:
    """Categories x genes. Each annotated gene is correlated once, however many sets hold it."""
    categories, genes = problem.membership.shape
    if categories * genes > _MOST_CELLS:
        raise InputError(
            f"The profiles of {categories:,} categories over {genes:,} genes would take more than "
            f"{_MOST_CELLS * 4 / 1e9:g} GB. Use the conditional method, or fewer categories."
        )
    closest = np.zeros((categories, genes), dtype=np.float32)
    annotated = np.unique(problem.membership.indices)
    holders = problem.membership.T.tocsr()[annotated]
    for block in blocks(len(annotated), genes):
        progress(0.9 * block.start / len(annotated), "Building the categories' profiles")
        correlations = problem.vectors[annotated[block]] @ problem.vectors.T
        held = holders[block]
        _keep_closest(closest, correlations, held.indptr, held.indices)
    return profile_of(closest)


@kernel
def _keep_closest(closest: Singles, correlations: Singles, ends: Ints, holders: Ints) -> None:
    """Raise the row of each category that holds a gene to that gene's absolute correlations."""
    for member in range(len(correlations)):
        for category in holders[ends[member] : ends[member + 1]]:
            row, reach = closest[category], correlations[member]
            for gene in range(len(row)):
                row[gene] = max(row[gene], abs(reach[gene]))


def _prepare_for_correlation(profiles: Singles, responses: Singles) -> None:
    """Step C, in place: afterwards the product of two rows is their similarity.

    Some genes are close to every category. That shared shape is projected out, or similarity
    would follow size. One or two categories have no shape to share but their own.
    """
    for rows in (profiles, responses):
        rows -= rows.mean(axis=1, keepdims=True)
        _to_unit_length(rows)
    if len(profiles) < 3:
        return
    shared = profiles.mean(axis=0, keepdims=True)
    _to_unit_length(shared)
    for rows in (profiles, responses):
        for block in blocks(*rows.shape):
            rows[block] -= (rows[block] @ shared.T) * shared
        _to_unit_length(rows)


def _to_unit_length(rows: Singles) -> None:
    """A row of mere rounding error becomes zero."""
    lengths = np.sqrt(np.einsum("rg,rg->r", rows, rows))
    rows /= np.where(lengths > 1e-3, lengths, np.inf)[:, None]


def forward_selection(
    relevance: Floats, similarity: Callable[[int], Floats], n: int, merit: Merit
) -> tuple[Ints, Floats]:
    """Step D: the categories in the order in which they most raise the merit, and each merit."""
    chosen: list[int] = []
    merits = np.empty(n)
    similarities = np.empty((n, len(relevance)))
    for step in range(n):
        candidates = merit(relevance, similarities[:step], chosen)
        candidates[chosen] = -np.inf
        chosen.append(int(candidates.argmax()))
        merits[step] = candidates[chosen[-1]]
        similarities[step] = similarity(chosen[-1])
    return np.array(chosen), merits


def equal_weights(relevance: Floats, similarities: Floats, chosen: list[int]) -> Floats:
    """Hall's (1999) merit: the correlation of the response with the sum of the profiles."""
    squared_length = similarities[:, chosen].sum() + 2 * similarities.sum(axis=0) + 1
    return np.asarray(
        (relevance[chosen].sum() + relevance) / np.sqrt(np.maximum(squared_length, 1e-3))
    )


def least_squares(relevance: Floats, similarities: Floats, chosen: list[int]) -> Floats:
    """The multiple correlation. A category that would enter with a negative weight adds nothing."""
    factor = np.linalg.cholesky(similarities[:, chosen] + 1e-4 * np.eye(len(chosen)))
    basis = np.linalg.inv(factor)
    known, reached = basis @ similarities, basis @ relevance[chosen]
    novelty = np.maximum(1 - np.square(known).sum(axis=0), 1e-3)
    added = (relevance - reached @ known) / np.sqrt(novelty)
    # The tiny second term orders the categories that add nothing, least negative first.
    return np.asarray(np.sqrt(reached @ reached + np.maximum(added, 0) ** 2) + 1e-12 * added)
