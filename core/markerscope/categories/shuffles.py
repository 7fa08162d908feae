"""Every category's scores under the observed labels and under shuffles of them."""

from dataclasses import dataclass, fields
from functools import partial

import numpy as np

from markerscope.categories.associations import class_contrasts, explained_variance
from markerscope.categories.gene_scores import GeneScorer, gene_means, skewness
from markerscope.categories.problem import Singles
from markerscope.records import Ints
from markerscope.study.permutation import permuted_labels
from markerscope.tasks import Progress, run_tasks

# These first shuffles always run and set each category's scale, so that the order of selection
# does not depend on how many permutations were asked for.
REFERENCE_SHUFFLES = 1000
_BATCH = 128
_BATCHES_PER_TASK_CELLS = 2**21


@dataclass(frozen=True, eq=False)
class Shuffles:
    """The last axis of each array runs over the labellings, of which the observed is the first."""

    standing: Singles  # for each category, the sum of its genes' standardised scores
    explained: Singles  # for each category, the sum of its genes' R^2
    skewness: Singles  # of the standardised scores
    mean_gene: Singles  # the mean R^2 of all genes
    best_gene: Singles  # the largest
    likeness: Singles  # 1 where the labelling divides the samples as the observed one does


def score_shuffles(
    scorer: GeneScorer, permutations: int, seed: int, progress: Progress
) -> Shuffles:
    problem = scorer.problem
    count = max(permutations, REFERENCE_SHUFFLES)
    shuffled = permuted_labels(problem.codes, problem.subjects, count, seed)
    labellings = np.vstack([problem.codes, shuffled])
    width = max(_BATCH, _BATCHES_PER_TASK_CELLS // max(problem.vectors.shape) // 2)
    batches = np.array_split(labellings, -(-len(labellings) // width))
    task = partial(_score_batch, scorer)
    parts = run_tasks(task, batches, progress, "Shuffling the labels")
    columns = ([getattr(part, field.name) for part in parts] for field in fields(Shuffles))
    return Shuffles(*(np.concatenate(column, axis=-1) for column in columns))


def _score_batch(scorer: GeneScorer, labellings: Ints) -> Shuffles:
    problem = scorer.problem
    contrasts = class_contrasts(labellings)
    scores = scorer.scores(contrasts)
    explained = explained_variance(problem.vectors, contrasts)
    observed = class_contrasts(problem.codes[None])[:, :, 0]
    return Shuffles(
        standing=problem.membership @ scores,
        explained=problem.membership @ explained,
        skewness=skewness(scores),
        mean_gene=gene_means(explained),
        best_gene=explained.max(axis=0),
        likeness=explained_variance(observed, contrasts).mean(axis=0),
    )
