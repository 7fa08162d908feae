"""Select the gene categories that each say something new about the classes."""

from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import Any

import numpy as np
import pandas as pd

from markerscope.categories import description
from markerscope.categories.evidence.significance import LEVEL, q_values
from markerscope.categories.evidence.stability import resampled_labels, stability
from markerscope.categories.evidence.weighing import Evidence
from markerscope.categories.gene_sets import GeneSets
from markerscope.categories.methods.registry import METHODS, MOST_PERMUTATIONS, MethodName
from markerscope.categories.methods.search import CategoryOrder, Search
from markerscope.categories.problem import Problem
from markerscope.categories.result import CategoryResult
from markerscope.errors import InputError, listed
from markerscope.preparation.scale import Scale
from markerscope.records import Flags
from markerscope.study.cohort import Cohort
from markerscope.tasks import Progress, own_threads, part_of, silent


@own_threads()
def select_categories(
    X: Any,
    y: Any,
    gene_sets: Mapping[Any, Iterable[Any]],
    n: int = 10,
    method: MethodName = "conditional",
    permutations: int = 1000,
    seed: int = 0,
    *,
    groups: Any = None,
    covariates: Any = None,
    hidden_batches: bool = False,
    scale: Scale | None = None,
    progress: Progress = silent,
) -> CategoryResult:
    """Select `n` relevant, non-redundant categories, or all of them if there are fewer.

    `X` is samples x genes as read: its scale is detected unless `scale` gives it. `gene_sets` maps
    a name to column names of `X` and is used as given, less the genes that `X` lacks or that do
    not vary. `groups` names each sample's subject, and `covariates` has a column for each batch or
    measurement to allow for. The order depends neither on `seed` nor on `permutations`.
    """
    _check_choices(n, method, permutations, seed)
    cohort = Cohort.of_matrix(X, y, groups, covariates=covariates, scale=scale)
    sets = GeneSets.of(gene_sets, cohort.genes)
    problem = Problem.of(cohort.prepared(), cohort.design, sets, hidden_batches=hidden_batches)
    choices = n, method, permutations, seed
    return select_and_describe(problem, *choices, cohort.concerns, progress)


def select_and_describe(
    problem: Problem,
    n: int,
    method: MethodName,
    permutations: int,
    seed: int,
    concerns: tuple[str, ...],
    progress: Progress,
) -> CategoryResult:
    selection, evidence = select(problem, n, method, permutations, seed, progress)
    order, significance, design = selection.order, evidence.significance, problem.design
    adds = evidence.redundancy.adds(order)
    findings = adds & (significance.q_value[order] < LEVEL)
    tested = _tested(problem, selection, evidence, adds)
    members = [description.MemberGenes(evidence.scores, chosen) for chosen in order]
    names = problem.categories[order]
    profiles, similarity = description.profile_views(problem, order)
    scores = np.column_stack([genes.sample_scores() for genes in members])
    levels = np.round([genes.class_levels for genes in members], 3)
    return CategoryResult(
        method=method,
        permutations=permutations,
        seed=seed,
        scale=problem.scale,
        classes=problem.classes,
        class_sizes=tuple(np.bincount(design.codes).tolist()),
        n_genes=len(problem.genes),
        notes=(*problem.notes, *_model_notes(problem)),
        concerns=concerns,
        confounder=design.confounder,
        signal_p_value=significance.signal_p,
        table=_selected(problem, selection, tested, members, findings),
        tested=tested.sort_values("relevance", ascending=False, kind="stable", ignore_index=True),
        members=description.member_table(evidence.scores, significance.gene_q, order, members),
        class_levels=pd.DataFrame(levels, names, list(problem.classes)),
        similarity=pd.DataFrame(similarity, names, names),
        profiles=pd.DataFrame(profiles[:, 1:], columns=names),
        response_profile=profiles[:, 0],
        sample_scores=pd.DataFrame(scores, list(design.samples), names),
        sample_classes=tuple(np.array(problem.classes, dtype=object)[design.codes]),
    )


def select(
    problem: Problem, n: int, method: MethodName, permutations: int, seed: int, progress: Progress
) -> tuple[CategoryOrder, Evidence]:
    """The statistics of `select_categories`, without its descriptions."""
    progress(0.05, "Testing the categories")
    evidence = Evidence.of(problem, permutations, seed)
    resamples = resampled_labels(problem, seed)
    search = Search(problem, evidence, resamples, min(n, len(problem.categories)))
    return METHODS[method].select(search, part_of(progress, 0.2, 1.0)), evidence


def _check_choices(n: Any, method: Any, permutations: Any, seed: Any) -> None:
    if not isinstance(method, str) or method not in METHODS:
        raise InputError(f"Unknown method '{method}'. Choose from {listed(METHODS)}.")
    for name, value, least in (("n", n, 1), ("permutations", permutations, 0), ("seed", seed, 0)):
        if not isinstance(value, Integral) or int(value) < least:
            raise InputError(f"{name} is {value!r}. Give a whole number of {least} or more.")
    if permutations > MOST_PERMUTATIONS:
        raise InputError(
            f"{permutations:,} permutations are more than the limit of {MOST_PERMUTATIONS:,}. "
            "1,000 are usually enough."
        )


def _model_notes(problem: Problem) -> list[str]:
    design, model = problem.design, problem.fit.model
    notes = ["Classes are compared within subjects."] if model.is_paired else []
    if covariates := [str(name) for name in design.covariates if name != design.confounder]:
        notes.append(f"The comparison allows for {listed(covariates)}.")
    if problem.hidden_batches:
        notes.append(f"Hidden batches found and allowed for: {problem.hidden_batches}.")
    return [*notes, *model.notes, *problem.test.notes]


def _tested(
    problem: Problem, selection: CategoryOrder, evidence: Evidence, adds: Flags
) -> pd.DataFrame:
    significance, order = evidence.significance, selection.order
    significant = significance.q_value < LEVEL
    cover = evidence.redundancy.representatives(order[adds], significant)
    cover[order] = -1
    statuses = {
        "selected": np.isin(np.arange(len(cover)), order),
        "covered": cover >= 0,
        "significant": significant,
        "no signal": significance.association_p >= LEVEL,
    }
    return pd.DataFrame(
        {
            "category": problem.categories,
            "size": problem.sizes,
            "relevance": selection.relevance.round(4),
            "p_value": significance.p_value,
            "q_value": significance.q_value,
            "association_p_value": significance.association_p,
            "association_q_value": q_values(significance.association_p),
            "covered_by": np.where(cover >= 0, problem.categories[cover], ""),
            "status": np.select(list(statuses.values()), list(statuses), "weaker"),
            "direction": evidence.directions.words,
        }
    )


def _selected(
    problem: Problem,
    selection: CategoryOrder,
    tested: pd.DataFrame,
    members: list[description.MemberGenes],
    findings: Flags,
) -> pd.DataFrame:
    rows = {name: column.to_numpy()[selection.order] for name, column in tested.items()}
    tests = "p_value", "q_value", "association_p_value", "association_q_value"
    return pd.DataFrame(
        {
            **{name: rows[name] for name in ("category", "size", "relevance")},
            "gain": selection.gains.round(4),
            **{name: rows[name] for name in tests},
            "stability": stability(problem, selection),
            "best_gene": problem.genes[[genes.genes[0] for genes in members]],
            "direction": rows["direction"],
            "single_gene": [genes.single_gene for genes in members],
            "finding": findings,
        }
    )
