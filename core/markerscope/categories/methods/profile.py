"""Steps B and C of Huang and Chow (2007): categories as profiles in gene space."""

from collections.abc import Callable, Iterator
from functools import cache, partial
from itertools import islice

import numpy as np

from markerscope.categories.associations import SHARPNESS, histogram_information
from markerscope.categories.methods.merit import Correlations, Weighting
from markerscope.categories.methods.search import CategoryOrder, Search
from markerscope.categories.problem import Problem, Singles
from markerscope.compiled import kernel
from markerscope.errors import InputError
from markerscope.records import Floats, Ints
from markerscope.tasks import Progress, on_threads, part_of, runs, thread_count

FEWEST_TO_SHARE = 20  # the mean profile of fewer categories is mostly their own signal
_MOST_CATEGORIES = 22_000  # their products take 2 GB
_SHUFFLES = 200
_TILE = 512  # genes by genes at a time, which stays in the processor's cache
_BAND = 128  # categories whose products with the later ones a thread finds at a time


def select_by_profile(search: Search, progress: Progress, *, weighting: Weighting) -> CategoryOrder:
    problem = search.problem
    _check_size(problem)
    shuffled = problem.shuffles(_SHUFFLES, seed=2007)  # fixed, so that no seed moves the list
    labellings = np.vstack([problem.codes, search.resamples, shuffled])
    progress(0.0, "Relating genes to the classes")
    responses = centre(profile_of(histogram_information(problem.vectors, labellings).T))
    relevance, similarity = _correlate(problem, responses, part_of(progress, 0.2, 0.95))
    actual, by_chance = np.split(relevance, [-_SHUFFLES])
    spread = np.maximum(by_chance.std(axis=0), 1e-6)
    progress(0.95, "Selecting categories")
    paths = (islice(weighting(Correlations(row, spread, similarity)), search.n) for row in actual)
    steps = np.array([list(path) for path in paths])
    orders, merits = steps[:, :, 0].astype(np.int64), steps[0, :, 1]
    return CategoryOrder(
        order=orders[0],
        gains=np.diff(merits, prepend=0.0),
        relevance=actual[0],
        reselected=orders[1:],
    )


def _check_size(problem: Problem) -> None:
    if len(problem.categories) > _MOST_CATEGORIES:
        raise InputError(
            f"The profile method takes at most {_MOST_CATEGORIES:,} categories, and there are "
            f"{len(problem.categories):,}. Use the conditional method, or fewer categories."
        )


def _correlate(
    problem: Problem, responses: Singles, progress: Progress
) -> tuple[Floats, Callable[[int], Floats]]:
    """Step C: responses x categories, and a category's similarity to each of the others.

    Some genes are close to every category, so these are partial correlations, given the mean
    profile. Only the profiles' products are kept, so that memory does not grow with the genes.
    """
    count, genes = problem.membership.shape
    upper = np.zeros((count, count), dtype=np.float32)
    sums, relevance, offsets = np.zeros(count), np.zeros((len(responses), count)), None

    def add_products(tile: Singles, columns: slice, rows: slice) -> None:
        upper[rows, rows.start :] += tile[rows] @ tile[rows.start :].T
        relevance[:, rows] += responses[:, columns] @ tile[rows].T

    bands = runs(count, 1, _BAND)
    for columns, tile in category_profiles(problem, progress):
        offsets = tile.mean(axis=1, keepdims=True) if offsets is None else offsets
        tile -= offsets  # which spares single precision from a difference of large sums
        on_threads(partial(add_products, tile, columns), bands)
        sums += tile.sum(axis=1)
    for rows in bands:
        upper[rows, rows] = np.triu(upper[rows, rows])
    scale = _inverse_root(upper.diagonal() - sums**2 / genes)
    relevance *= scale
    np.fill_diagonal(upper, upper.diagonal() / 2)  # so that it and its transpose add up
    shared = np.zeros(count)
    if count >= FEWEST_TO_SHARE:
        weights = scale.astype(np.float32)
        totals = (upper @ weights + weights @ upper - sums * (sums @ scale) / genes) * scale
        to_unit = _inverse_root(totals.sum(keepdims=True))
        shared, of_responses = totals * to_unit, relevance.sum(axis=1, keepdims=True) * to_unit
        relevance = (relevance - of_responses * shared) * _inverse_root(1 - of_responses**2)
    own = _inverse_root(1 - shared**2)

    @cache
    def similarity(category: int) -> Floats:
        products = upper[category] + upper[:, category] - sums * sums[category] / genes
        unshared = products * scale * scale[category] - shared * shared[category]
        return np.asarray(unshared * own * own[category])

    return relevance * own, similarity


def _inverse_root(squares: Floats) -> Floats:
    """Zero for mere rounding error."""
    return np.where(squares > 1e-5, np.maximum(squares, 1e-5) ** -0.5, 0)


def profile_of(associations: Singles) -> Singles:
    """Step B, in place and up to a constant: (1 + s)^6, or (1 + MI)^6 for the response."""
    associations += 1
    associations **= SHARPNESS
    return associations


def category_profiles(problem: Problem, progress: Progress) -> Iterator[tuple[slice, Singles]]:
    """Categories x some genes at a time. A member is correlated once, for all of its sets."""
    categories, genes = problem.membership.shape
    annotated = np.unique(problem.membership.indices)
    holders = problem.membership.T.tocsr()[annotated]
    members = [(annotated[rows], holders[rows]) for rows in runs(len(annotated), 1, _TILE)]

    def tile_of(columns: slice) -> Singles:
        others = problem.vectors[columns]
        tile = np.zeros((categories, len(others)), dtype=np.float32)
        for own, held in members:
            _keep_closest(tile, problem.vectors[own] @ others.T, held.indptr, held.indices)
        return profile_of(tile)

    spans = runs(genes, 1, _TILE)
    for together in runs(len(spans), 1, thread_count()):
        progress(together.start / len(spans), "Building the categories' profiles")
        yield from zip(spans[together], on_threads(tile_of, spans[together]), strict=True)


@kernel
def _keep_closest(closest: Singles, correlations: Singles, ends: Ints, holders: Ints) -> None:
    """Raise the row of each category that holds a gene to that gene's absolute correlations."""
    for member in range(len(correlations)):
        for category in holders[ends[member] : ends[member + 1]]:
            row, reach = closest[category], correlations[member]
            for gene in range(len(row)):
                row[gene] = max(row[gene], abs(reach[gene]))


def centre(profiles: Singles) -> Singles:
    """In place, to mean 0 and unit length: the product of two rows is then Pearson's r."""
    profiles -= profiles.mean(axis=1, keepdims=True)
    _to_unit_length(profiles)
    return profiles


def project_out(shared: Singles, profiles: Singles) -> None:
    """Step C, in place, for a few profiles that are held whole."""
    shape = centre(shared[None].copy())
    profiles -= (profiles @ shape.T) * shape
    _to_unit_length(profiles)


def _to_unit_length(rows: Singles) -> None:
    """A row of mere rounding error becomes zero."""
    lengths = np.sqrt(np.einsum("rg,rg->r", rows, rows))
    rows /= np.where(lengths > 1e-3, lengths, np.inf)[:, None]
