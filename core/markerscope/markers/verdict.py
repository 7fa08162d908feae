"""What a marker analysis amounts to, in plain words."""

from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import connected_components

from markerscope.errors import listed

if TYPE_CHECKING:
    from markerscope.markers.result import MarkerResult

# Two classes are not told apart where, on average, this share of each is called as the other.
_MUDDLED = 0.2
_GROUPS_NAMED = 3
_RISE = 0.02


def verdict(result: MarkerResult) -> str:
    if name := result.confounder:
        return (
            f"The classes coincide with '{name}', so the two cannot be told apart. These genes may "
            f"only mark '{name}', and no accuracy on these samples says otherwise."
        )
    low, high = result.nested.interval
    score = (
        f"{result.nested_score:.0%} balanced accuracy (95% interval {low:.0%} to {high:.0%}), "
        f"where guessing gives {result.nested.chance:.0%}"
    )
    if not result.beats_chance:
        return (
            "These data do not show that the classes can be told apart better than by chance, "
            f"so do not rely on these markers. On unseen samples they reach {score}."
        )
    reach = f"On samples it has not seen, a panel chosen this way reaches {score}."
    if result.by_hand:
        reach = f"With your choices the panel reaches {score}. Choosing by hand is optimistic."
    return " ".join([reach, *_muddled(result.not_told_apart), *_elsewhere(result.cohorts)])


def muddled_groups(confusion: pd.DataFrame) -> tuple[tuple[str, ...], ...]:
    """Of three classes or more: groups that get each other's calls, and lone ones mostly missed."""
    if len(confusion) < 3:
        return ()
    rates = confusion[confusion.index].div(confusion.sum(axis=1), axis=0).to_numpy()
    groups = connected_components((rates + rates.T) / 2 >= _MUDDLED)[1]
    members = (np.flatnonzero(groups == group) for group in np.unique(groups))
    poor = (own for own in members if len(own) > 1 or rates[own[0], own[0]] < 0.5)
    return tuple(tuple(confusion.index[own]) for own in sorted(poor, key=len, reverse=True))


def _muddled(groups: tuple[tuple[str, ...], ...]) -> list[str]:
    pairs = [f"'{it[0]}' from '{it[1]}'" for it in groups if len(it) == 2]
    named = [f"{listed(it)} from each other" for it in groups if len(it) > 2] + pairs
    if len(named) > _GROUPS_NAMED:
        named[_GROUPS_NAMED - 1 :] = [
            f"the classes of {len(named) - _GROUPS_NAMED + 1} more groups"
        ]
    if alone := [it[0] for it in groups if len(it) == 1]:
        named.append(f"{listed(alone)} from the rest")
    return [f"It does not reliably tell {', nor '.join(named)}."] if named else []


def _elsewhere(cohorts: pd.DataFrame | None) -> list[str]:
    if cohorts is None:
        return []
    scores = cohorts["score"]
    return [
        f"On a cohort that it has not seen, called as a mixed batch, it reaches "
        f"{scores.mean():.0%} on average ({scores.min():.0%} to {scores.max():.0%})."
    ]


def outlook(result: MarkerResult) -> str:
    """Whether more samples would help."""
    curve = result.learning_curve
    if curve is None or len(curve) < 2 or result.confounder:
        return ""
    before, now = (curve.iloc[place] for place in (-2, -1))
    change = (
        f"From {before['samples']:.0f} to {now['samples']:.0f} training samples, accuracy goes "
        f"from {before['score']:.0%} to {now['score']:.0%}"
    )
    if not result.beats_chance:
        return f"{change}, which chance could give. Only a larger study can show a faint signal."
    if now["score"] - before["score"] >= _RISE and now["score"] < 1 - _RISE:
        return f"{change}. It is still rising, so more samples would probably help."
    return f"{change}. More samples would narrow the interval, but may not raise the accuracy."
