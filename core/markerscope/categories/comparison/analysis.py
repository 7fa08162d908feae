"""The paper's comparison of category methods (sections 3 and 4.2), on any study."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from pydantic import Field

from markerscope.categories.candidates.terms import Candidates, prepare_categories
from markerscope.categories.comparison.classification import best_genes, growing_calls
from markerscope.categories.comparison.known import KnownBiology, known_biology
from markerscope.categories.comparison.methods import COMPARED, PEERS
from markerscope.categories.comparison.peers.gsea import fits_gseapy
from markerscope.categories.comparison.peers.ranking import Ranking, RankingTask
from markerscope.categories.overlap import mean_overlap
from markerscope.categories.problem import Problem
from markerscope.categories.settings import CategorySettings
from markerscope.errors import InputError
from markerscope.knowledge.collection import Collection, Provenance
from markerscope.recipes import Recipe, recipes_of
from markerscope.records import Ints, Record, Table
from markerscope.statistics import folds
from markerscope.statistics.nested import cross_validate
from markerscope.statistics.scoring import chance_level, score_calls
from markerscope.study.model import Study
from markerscope.tasks import Progress, own_threads, part_of, silent

_SHORTEST_LIST = 20
# Inside a fold only the order counts, and that settles on fewer permutations than a p-value.
_FOLD_PERMUTATIONS = 200
_MOST_PERMUTATIONS = 1000
_MOST_CELLS = 12_000_000
# Folds side by side would multiply the memory, so a process works on one at a time.
_one_at_a_time = threading.Lock()


class CategoryComparison(Record):
    settings: CategorySettings
    study_name: str
    provenance: Provenance
    notes: tuple[str, ...]
    methods: Table  # method, label, citation, cutoff, passing, overlap, known_hits
    rankings: Table  # method, rank, category, title, size, score, p_value, q_value, passes, known
    accuracy: Table  # method, categories, score: balanced, on unseen samples. May be empty.
    chance: float  # the balanced accuracy of guessing
    known: KnownBiology | None
    concerns: tuple[str, ...] = ()
    inputs: dict[str, Recipe] = Field(default_factory=dict)

    @property
    def hits(self) -> pd.DataFrame | None:
        """For each method and rank, the known categories so far. None without known genes."""
        if self.known is None:
            return None
        hits = self.rankings.groupby("method")["known"].cumsum()
        return self.rankings[["method", "rank"]].assign(hits=hits)

    def without_expression(self) -> Self:
        """It holds none."""
        return self


@own_threads()
def compare_categories(
    study: Study,
    settings: CategorySettings | None = None,
    *,
    collection: Collection | None = None,
    known_genes: Iterable[str] = (),
    progress: Progress = silent,
) -> CategoryComparison:
    """Rank the same categories by Markerscope's methods and by SAFE, GSEA and the other peers.

    Each list is judged by its overlap, by the accuracy of its best genes with the list made anew
    inside every fold, and, given `known_genes` of the disease, by its known categories.
    """
    settings = settings or CategorySettings()
    candidates = prepare_categories(study, settings, collection)
    _check_size(candidates)
    known_genes = tuple(known_genes)
    known = known_biology(candidates, known_genes) if known_genes else None
    comparison = _Comparison(candidates, settings)
    problem = candidates.problem()
    rankings = comparison.rank(problem, part_of(progress, 0.0, 0.4))
    accuracy = comparison.accuracy(problem, part_of(progress, 0.4, 1.0))
    lists = {
        name: _listed(name, ranking, problem, candidates, known)
        for name, ranking in rankings.items()
    }
    return CategoryComparison(
        settings=settings,
        study_name=study.name,
        provenance=candidates.collection.provenance,
        notes=(
            *candidates.collection.provenance.notes,
            *candidates.notes,
            *problem.notes,
            *_caveats(problem, accuracy),
        ),
        methods=pd.DataFrame(
            _summary(name, rankings[name], lists[name], problem) for name in lists
        ),
        rankings=pd.concat(lists.values(), ignore_index=True),
        accuracy=accuracy,
        chance=chance_level(problem.design.codes, problem.design.batches),
        known=known,
        concerns=candidates.cohort.concerns,
        inputs=recipes_of(collection=collection, known_genes=known_genes),
    )


@dataclass(frozen=True, eq=False)
class _Comparison:
    candidates: Candidates
    settings: CategorySettings

    @property
    def names(self) -> list[str]:
        return list(dict.fromkeys(["conditional", "profile", self.settings.method, *PEERS]))

    def rank(self, problem: Problem, progress: Progress) -> dict[str, Ranking]:
        length = max(self.settings.n, _SHORTEST_LIST)
        # SAFE and GSEA cannot rank without permutations, and cannot afford many.
        permutations = int(
            np.clip(self.settings.permutations, _FOLD_PERMUTATIONS, _MOST_PERMUTATIONS)
        )
        rankings = {}
        for place, name in enumerate(self.names):
            share = part_of(progress, place / len(self.names), (place + 1) / len(self.names))
            task = RankingTask(problem, length, permutations, self.settings.seed, share)
            rankings[name] = COMPARED[name].rank(task)
        return rankings

    def accuracy(self, problem: Problem, progress: Progress) -> pd.DataFrame:
        """Five-fold balanced accuracy for each method and each number of categories."""
        design = problem.design
        index = pd.MultiIndex.from_product(
            [self.names, range(1, self.settings.n + 1)], names=["method", "categories"]
        )
        if folds.subjects_per_class(design.codes, design.subjects).min() < folds.FEWEST_SUBJECTS:
            return pd.DataFrame({"score": np.empty(0)}, index[:0]).reset_index()
        validation = cross_validate(
            self._calls,
            design.codes,
            design.subjects,
            repeats=1,
            seed=self.settings.seed,
            progress=progress,
            step="Repeating each method inside the folds",
        )
        calls = validation.by_sample(np.transpose)[0].T
        scores = score_calls(calls, design.codes, "balanced_accuracy", design.batches)
        return pd.DataFrame({"score": scores}, index).reset_index()

    def _calls(self, split: folds.Split) -> Ints:
        with _one_at_a_time:
            return self._calls_of_each(split)

    def _calls_of_each(self, split: folds.Split) -> Ints:
        """(Methods x numbers of categories) x test samples."""
        given, length = self.candidates, self.settings.n
        problem, prepared = given.problem(split.train), given.cohort.prepared(split.train)
        task, calls = RankingTask(problem, length, _FOLD_PERMUTATIONS, self.settings.seed), []
        column_of = pd.Series(given.sets.columns, given.sets.genes)
        for name in self.names:
            genes = best_genes(problem, COMPARED[name].rank(task).order)
            order, columns = column_of[genes].factorize()
            values = prepared.take(columns=columns.to_numpy())
            training, test = values[split.train], values[split.test]
            calls.append(growing_calls(training, problem.design.codes, test, order, length))
        return np.vstack(calls)


def _check_size(candidates: Candidates) -> None:
    samples, genes = len(candidates.cohort.values), len(candidates.genes.table)
    if samples * genes > _MOST_CELLS:
        raise InputError(
            f"{genes:,} genes by {samples:,} samples is too much for the comparison, which is "
            f"limited to {_MOST_CELLS:,} values. Compare the methods on fewer samples."
        )


def _listed(
    name: str,
    ranking: Ranking,
    problem: Problem,
    candidates: Candidates,
    known: KnownBiology | None,
) -> pd.DataFrame:
    order, cutoff = ranking.order, COMPARED[name].cutoff
    categories = problem.categories[order]
    return pd.DataFrame(
        {
            "method": name,
            "rank": np.arange(1, len(order) + 1),
            "category": categories,
            "title": candidates.titles.loc[categories].tolist(),
            "size": problem.sizes[order],
            "score": ranking.score[order],
            "p_value": ranking.p_value[order],
            "q_value": ranking.q_value[order],
            "passes": cutoff.passes(ranking)[order] if cutoff else False,
            "known": pd.Index(categories).isin(known.categories if known else ()),
        }
    )


def _summary(
    name: str, ranking: Ranking, listed: pd.DataFrame, problem: Problem
) -> dict[str, object]:
    """`passing` counts among all categories; `overlap` and `known_hits` are of the list."""
    compared = COMPARED[name]
    return {
        "method": name,
        "label": compared.label,
        "citation": compared.citation,
        "cutoff": str(compared.cutoff or "none"),
        "passing": int(compared.cutoff.passes(ranking).sum()) if compared.cutoff else 0,
        "overlap": mean_overlap(problem.membership[ranking.order]),
        "known_hits": int(listed["known"].sum()),
    }


def _caveats(problem: Problem, accuracy: pd.DataFrame) -> list[str]:
    caveats = []
    if len(problem.classes) > 2:
        caveats.append("GSEA set each class against the rest, and shows a category's best result.")
    if not fits_gseapy(problem):
        caveats.append("GSEApy would take too much memory here, so Markerscope computed GSEA.")
    if problem.layout.is_paired or problem.design.batches.any():
        caveats.append("GSEA shuffles the labels across pairs and batches.")
    if accuracy.empty:
        fewest = folds.FEWEST_SUBJECTS
        caveats.append(f"Accuracy was not measured: it needs {fewest} subjects in each class.")
    return caveats
