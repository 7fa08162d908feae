"""Step D of Huang and Chow (2007): forward selection on the merit of a set of profiles."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from markerscope.records import Floats, Ints

_NOTHING_NEW = 1e-3  # the share of a profile that is left when the chosen ones span it
_LAST = -1e9


@dataclass(frozen=True, eq=False)
class Relevance:
    """Each category's correlation with the response, and its SD under shuffled labels."""

    correlation: Floats
    spread: Floats


# From the relevance, the chosen categories and their similarities to every category: the merit
# with each candidate added, and the preference that decides between the candidates.
Weighting = Callable[[Relevance, list[int], Floats], tuple[Floats, Floats]]


def forward_selection(
    relevance: Relevance, similarity: Callable[[int], Floats], n: int, weighting: Weighting
) -> tuple[Ints, Floats]:
    """The first `n` categories, and the merit after each."""
    chosen: list[int] = []
    merits = np.empty(n)
    similarities = np.empty((n, len(relevance.correlation)))
    for step in range(n):
        merit, preference = weighting(relevance, chosen, similarities[:step])
        preference[chosen] = -np.inf
        chosen.append(int(preference.argmax()))
        merits[step] = merit[chosen[-1]]
        similarities[step] = similarity(chosen[-1])
    return np.array(chosen), merits


def equal_weights(
    relevance: Relevance, chosen: list[int], similarities: Floats
) -> tuple[Floats, Floats]:
    """Hall's (1999) merit: the correlation of the response with the sum of the profiles."""
    total = relevance.correlation[chosen].sum() + relevance.correlation
    squared_length = similarities[:, chosen].sum() + 2 * similarities.sum(axis=0) + 1
    merit = total / np.sqrt(np.maximum(squared_length, _NOTHING_NEW))
    return merit, merit.copy()


def least_squares(
    relevance: Relevance, chosen: list[int], similarities: Floats
) -> tuple[Floats, Floats]:
    """The multiple correlation. A candidate that would enter with a negative weight adds nothing.

    Small categories correlate more widely by chance, and the raw merit prefers them on any labels.
    So what a candidate adds is measured against its own spread under shuffled labels.
    """
    ridge = 1e-5 * np.eye(len(chosen))  # the last few of a long list may repeat earlier ones
    whiten = np.linalg.inv(np.linalg.cholesky(similarities[:, chosen] + ridge))
    known, reached = whiten @ similarities, whiten @ relevance.correlation[chosen]
    novelty = 1 - np.square(known).sum(axis=0)
    added = (relevance.correlation - reached @ known) / np.sqrt(np.maximum(novelty, _NOTHING_NEW))
    novel = novelty > _NOTHING_NEW
    merit = np.sqrt(reached @ reached + novel * np.maximum(added, 0) ** 2)
    return merit, np.where(novel, added / relevance.spread, _LAST)
