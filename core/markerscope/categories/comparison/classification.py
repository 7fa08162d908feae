"""How well a list of categories classifies, by the best gene of each (section 4.2)."""

import numpy as np

from markerscope.categories.associations import gaussian_information, gene_separation
from markerscope.categories.problem import Problem
from markerscope.classifiers.registry import make_classifier
from markerscope.preparation.scaling import GeneScaling
from markerscope.records import Floats, Ints


def best_genes(problem: Problem, order: Ints) -> list[str]:
    """Each category's member with the most information on the class."""
    information = gaussian_information(
        gene_separation(problem.vectors, problem.codes), problem.codes
    )
    members = (problem.members(category) for category in order)
    return [problem.genes[genes[information[genes].argmax()]] for genes in members]


def growing_calls(training: Floats, codes: Ints, test: Floats, columns: Ints, length: int) -> Ints:
    """`length` x test samples: a linear SVM's calls from the first column, the first two, and on.

    A column that repeats, or a list that ends early, adds nothing.
    """
    classifier = make_classifier("svm", balanced=True)
    calls = []
    for count in range(1, length + 1):
        panel = np.unique(columns[:count])
        scaling = GeneScaling.fit(training[:, panel])
        model = classifier.fit(scaling.apply(training[:, panel]), codes)
        calls.append(model.predict(scaling.apply(test[:, panel])))
    return np.array(calls)
