"""The sweep as a plain scikit-learn loop: one fit for each panel and held-out fold."""

import numpy as np
from sklearn.model_selection import LeaveOneGroupOut
from sklearn.naive_bayes import GaussianNB
from sklearn.neighbors import NearestNeighbors
from sklearn.svm import SVC

from markerscope.records import Floats, Ints


def refit_score(name: str, values: Floats, codes: Ints, folds: Ints) -> float:
    """A panel's held-out accuracy; for k-NN, with the best k."""
    right = sum(
        (_calls(name, values[train], codes[train], values[test]) == codes[test]).sum(axis=-1)
        for train, test in LeaveOneGroupOut().split(values, groups=folds)
    )
    return float(np.max(right) / len(codes))


def _calls(name: str, values: Floats, codes: Ints, unseen: Floats) -> Ints:
    if name == "knn":  # one search serves all ten k, which spares the peer nine fits in ten
        nearest = NearestNeighbors(n_neighbors=10).fit(values).kneighbors(unseen)[1]
        return np.eye(codes.max() + 1)[codes[nearest]].cumsum(axis=1).argmax(axis=2).T
    model = SVC(kernel="linear") if name == "svm" else GaussianNB()
    return model.fit(values, codes).predict(unseen)
