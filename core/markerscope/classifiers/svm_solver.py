"""An exact active-set solver for the linear SVM's dual, made to restart from a nearby solution.

Each sample has a coefficient `beta` (its multiplier times its sign) between `low` and `high`.
The coefficients sum to zero and give the plane w = sum(beta x). A sample's residual is its sign
less w.x + b. At the optimum, every sample with a residual is at the bound that the residual
pushes it to. The *basis* holds samples on the margin; whenever another coefficient moves, theirs
follow so that they stay on it (Cauwenberghs and Poggio 2001). Holding a sample out closes its
bounds to zero, which takes a few such moves where a refit takes hundreds.
"""

from typing import NamedTuple

import numpy as np

from markerscope.compiled import kernel, subroutine, summing_subroutine
from markerscope.records import Floats, Ints

_TOLERANCE = 1e-7  # on a residual; libsvm stops at 1e-3
_NEGLIGIBLE = 1e-11


class _Problem(NamedTuple):
    points: Floats  # samples x genes
    limits: Floats
    low: Floats
    high: Floats
    residuals: Floats  # this and the next three are working space
    column: Floats
    response: Floats
    tilt: Floats


class _Solution(NamedTuple):
    beta: Floats
    plane: Floats  # w, then b
    basis: Ints  # its size, then its samples
    inverse: Floats  # of the basis's inner products, bordered by ones in row and column 0


@kernel
def solve_folds(points: Floats, limits: Floats, folds: Ints, beta: Floats, planes: Floats) -> None:
    """Fill each row of `planes` with the plane (w, then b) that is learned without that fold.

    A sample's limit is its cost times its sign. `beta` is any feasible start, such as zeros,
    and is left holding the solution on all the samples.
    """
    n, genes = points.shape
    room = min(n, genes + 1) + 1
    problem = _Problem(
        points,
        limits,
        np.empty(n),
        np.empty(n),
        np.empty(n),
        np.empty(room),
        np.empty(room),
        np.empty(genes),
    )
    whole, part = _blank(beta, genes, room), _blank(np.empty(n), genes, room)
    for sample in range(n):
        _allow(problem, sample, limits[sample])
        for gene in range(genes):
            whole.plane[gene] += beta[sample] * points[sample, gene]
    _optimise(problem, whole)
    pinned = False  # b has one best value only if some coefficient is between its bounds
    for sample in range(n):
        pinned |= _TOLERANCE < beta[sample] / limits[sample] < 1 - _TOLERANCE
    matters = np.zeros(len(planes))  # a fold with no support vector leaves a pinned plane alone
    for sample, fold in enumerate(folds):
        if fold >= 0 and (beta[sample] != 0 or not pinned):
            matters[fold] = 1
    for fold in range(len(planes)):
        if matters[fold]:
            _copy_solution(whole, part)
            _hold_out(problem, part, folds, fold)
        _copy(part.plane if matters[fold] else whole.plane, planes[fold])


@subroutine
def _blank(beta: Floats, genes: int, room: int) -> _Solution:
    basis = np.empty(room, dtype=np.int64)
    basis[0] = 0
    return _Solution(beta, np.zeros(genes + 1), basis, np.empty((room, room)))


@summing_subroutine
def _hold_out(problem: _Problem, solution: _Solution, folds: Ints, fold: int) -> None:
    """Turn the solution on all samples into the solution without one fold."""
    for sample in range(len(folds)):
        if folds[sample] == fold:
            _move(problem, solution, sample, 0.0, False)
            _allow(problem, sample, 0.0)
    _optimise(problem, solution)
    for sample in range(len(folds)):
        _allow(problem, sample, problem.limits[sample])


@summing_subroutine
def _copy(source: Floats, target: Floats) -> None:
    for place in range(len(source)):
        target[place] = source[place]


@summing_subroutine
def _copy_solution(source: _Solution, target: _Solution) -> None:
    _copy(source.beta, target.beta)
    _copy(source.plane, target.plane)
    for row in range(source.basis[0] + 1):
        target.basis[row] = source.basis[row]
        for column in range(source.basis[0] + 1):
            target.inverse[row, column] = source.inverse[row, column]


@summing_subroutine
def _allow(problem: _Problem, sample: int, limit: float) -> None:
    problem.low[sample], problem.high[sample] = min(limit, 0.0), max(limit, 0.0)


@summing_subroutine
def _residual(problem: _Problem, plane: Floats, sample: int) -> float:
    height = plane[-1]
    for gene in range(len(plane) - 1):
        height += plane[gene] * problem.points[sample, gene]
    return float(np.copysign(1.0, problem.limits[sample]) - height)


@summing_subroutine
def _survey(problem: _Problem, solution: _Solution) -> tuple[float, float]:
    """Note all residuals. Return the greatest that may rise and the least that may fall."""
    rising, falling = -np.inf, np.inf
    for sample, beta in enumerate(solution.beta):
        residual = problem.residuals[sample] = _residual(problem, solution.plane, sample)
        rising = max(rising, residual if beta < problem.high[sample] - _NEGLIGIBLE else -np.inf)
        falling = min(falling, residual if beta > problem.low[sample] + _NEGLIGIBLE else np.inf)
    return rising, falling


@summing_subroutine
def _optimise(problem: _Problem, solution: _Solution) -> None:
    """Move the worst offenders until none is left."""
    for _ in range(1000 + 100 * len(solution.beta)):
        rising, falling = _survey(problem, solution)
        if rising - falling < _TOLERANCE:
            break
        for place in range(1, solution.basis[0] + 1):
            if abs(problem.residuals[solution.basis[place]]) > _TOLERANCE / 4:
                solution.basis[0] = 0  # rounding has built up: the next moves rebuild the basis
                break
        worst = max(rising, -falling)
        for sample, residual in enumerate(problem.residuals):
            bound = problem.high[sample] if residual > 0 else problem.low[sample]
            if abs(residual) >= worst / 2 and abs(bound - solution.beta[sample]) > _NEGLIGIBLE:
                _move(problem, solution, sample, bound, True)
    if np.isinf(rising) or np.isinf(falling):  # one class is absent, so the other wins
        solution.plane[-1] += falling if np.isinf(rising) else rising
    else:
        solution.plane[-1] += (rising + falling) / 2  # the middle of b's range, as in libsvm
    if falling - rising > _TOLERANCE:
        solution.basis[0] = 0  # b has moved off the basis's margin


@summing_subroutine
def _move(problem: _Problem, solution: _Solution, sample: int, goal: float, stop: bool) -> None:
    """Take one coefficient to `goal` or, with `stop`, only until its sample meets the margin."""
    beta, basis = solution.beta, solution.basis
    for place in range(1, basis[0] + 1):
        if basis[place] == sample:
            _leave(solution, place)
            break
    direction = 1.0 if goal > beta[sample] else -1.0
    while beta[sample] != goal:
        if basis[0] == 0 and not _start_basis(problem, solution, sample, direction):
            return
        pull = direction * _residual(problem, solution.plane, sample)
        if stop and pull <= _TOLERANCE / 4:
            return
        curvature = _respond(problem, solution, sample)
        to_goal = abs(goal - beta[sample])
        may_join = stop and basis[0] < len(basis) - 1 and curvature > _NEGLIGIBLE
        to_margin = pull / curvature if may_join else np.inf
        to_bound, blocker = _first_bound(problem, solution, direction)
        step = min(to_goal, to_margin, to_bound)
        _advance(problem, solution, sample, direction * step)
        if to_goal <= step + _NEGLIGIBLE:
            beta[sample] = goal
        elif to_margin == step:
            _join(solution, sample, problem.response, curvature)
            return
        else:
            _leave(solution, blocker)


@summing_subroutine
def _start_basis(problem: _Problem, solution: _Solution, mover: int, direction: float) -> bool:
    """Put on the margin the sample that gains most by moving against `mover`, if any can."""
    partner, least = -1, np.inf
    for sample, beta in enumerate(solution.beta):
        slack = beta - problem.low[sample] if direction > 0 else problem.high[sample] - beta
        if slack > _NEGLIGIBLE and sample != mover:
            pull = direction * _residual(problem, solution.plane, sample)
            if pull < least:
                partner, least = sample, pull
    if partner < 0:
        return False
    solution.plane[-1] += direction * least
    solution.basis[0], solution.basis[1] = 1, partner
    inverse = solution.inverse
    inverse[0, 0] = -_inner(problem.points, partner, partner)
    inverse[0, 1], inverse[1, 0], inverse[1, 1] = 1.0, 1.0, 0.0
    return True


@summing_subroutine
def _inner(points: Floats, first: int, second: int) -> float:
    total = 0.0
    for gene in range(points.shape[1]):
        total += points[first, gene] * points[second, gene]
    return total


@summing_subroutine
def _respond(problem: _Problem, solution: _Solution, sample: int) -> float:
    """For a unit rise of a coefficient, note how b and the basis respond and how w tilts.

    Returns the curvature: the rate at which the sample's own residual falls.
    """
    points, column, response, tilt = problem.points, problem.column, problem.response, problem.tilt
    basis, size = solution.basis, solution.basis[0] + 1
    column[0] = 1.0
    for place in range(1, size):
        column[place] = _inner(points, basis[place], sample)
    for row in range(size):
        total = 0.0
        for place in range(size):
            total -= solution.inverse[row, place] * column[place]
        response[row] = total
    _copy(points[sample], tilt)
    for place in range(1, size):
        weight, member = response[place], basis[place]
        for gene in range(len(tilt)):
            tilt[gene] += weight * points[member, gene]
    curvature = 0.0
    for gene in range(len(tilt)):
        curvature += tilt[gene] * tilt[gene]
    return curvature


@summing_subroutine
def _first_bound(problem: _Problem, solution: _Solution, direction: float) -> tuple[float, int]:
    """The longest step that keeps the basis within its bounds, and the place that limits it."""
    longest, blocker = np.inf, 0
    for place in range(1, solution.basis[0] + 1):
        member, rate = solution.basis[place], direction * problem.response[place]
        bound = problem.high[member] if rate > 0 else problem.low[member]
        step = (bound - solution.beta[member]) / rate
        if abs(rate) > _NEGLIGIBLE and step < longest:
            longest, blocker = max(step, 0.0), place
    return longest, blocker


@summing_subroutine
def _advance(problem: _Problem, solution: _Solution, sample: int, step: float) -> None:
    solution.beta[sample] += step
    for place in range(1, solution.basis[0] + 1):
        solution.beta[solution.basis[place]] += step * problem.response[place]
    for gene in range(len(problem.tilt)):
        solution.plane[gene] += step * problem.tilt[gene]
    solution.plane[-1] += step * problem.response[0]


@summing_subroutine
def _join(solution: _Solution, sample: int, response: Floats, curvature: float) -> None:
    """Add a sample to the basis, by a rank-one update of the inverse."""
    inverse, last = solution.inverse, solution.basis[0] + 1
    solution.basis[0], solution.basis[last], response[last] = last, sample, 1.0
    for row in range(last + 1):
        inverse[row, last] = inverse[last, row] = 0.0
    for row in range(last + 1):
        weight = response[row] / curvature
        for column in range(last + 1):
            inverse[row, column] += weight * response[column]


@summing_subroutine
def _leave(solution: _Solution, place: int) -> None:
    """Drop a place from the basis, by a rank-one update, and fill it with the last."""
    inverse, last = solution.inverse, solution.basis[0]
    solution.basis[0], solution.basis[place] = last - 1, solution.basis[last]
    pivot = inverse[place]
    for row in range(last + 1):
        if row != place:
            weight, target = pivot[row] / pivot[place], inverse[row]
            for column in range(last + 1):
                target[column] -= weight * pivot[column]
    for row in range(last + 1):
        inverse[row, place] = inverse[row, last]
    for column in range(last):
        inverse[place, column] = inverse[last, column]
