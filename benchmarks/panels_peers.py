"""The gene selectors that the default panel is compared with.

Each takes standardised training values and class codes, and returns a panel for each of `SIZES`.
"""

import numpy as np
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.svm import SVC

from markerscope.records import Floats, Ints

SIZES = (10, 20)


def top_f_test(scaled: Floats, codes: Ints) -> list[Ints]:
    order = np.argsort(-f_classif(scaled, codes)[0], kind="stable")
    return [order[:size] for size in SIZES]


def mrmr(scaled: Floats, codes: Ints) -> list[Ints]:
    """Ding and Peng's FCQ among the top 1,000: F over the mean |r| with the genes so far."""
    relevance = f_classif(scaled, codes)[0]
    pool = np.argsort(-relevance, kind="stable")[:1000]
    values, chosen, redundancy = scaled[:, pool], [0], np.zeros(len(pool))
    while len(chosen) < max(SIZES):
        redundancy += np.abs(values.T @ values[:, chosen[-1]])
        merit = relevance[pool] / np.maximum(redundancy, 1e-9)
        merit[chosen] = -np.inf
        chosen.append(int(merit.argmax()))
    return [pool[chosen[:size]] for size in SIZES]


def svm_rfe(scaled: Floats, codes: Ints) -> list[Ints]:
    """Guyon's elimination: a fifth of the genes at a time down to 50, then one at a time."""
    kept, panels = np.arange(scaled.shape[1]), []
    while len(kept) >= min(SIZES):
        if len(kept) in SIZES:
            panels.insert(0, kept)
        svm = SVC(kernel="linear", C=0.05, class_weight="balanced").fit(scaled[:, kept], codes)
        order = np.argsort(-(svm.coef_**2).sum(axis=0), kind="stable")
        kept = kept[order[: max(len(kept) * 4 // 5, 50) if len(kept) > 50 else -1]]
    return panels


def l1_logistic(scaled: Floats, codes: Ints) -> list[Ints]:
    """Each class against the rest. The penalty eases until enough genes have a weight."""
    targets = [codes == code for code in range(codes.max() + 1 if codes.max() > 1 else 1)]
    panels: list[Ints] = []
    for cost in np.geomspace(2 / len(codes), 1e6, 50):
        lasso = LogisticRegression(
            l1_ratio=1, C=cost, solver="liblinear", class_weight="balanced", random_state=0
        )
        weights = sum(np.abs(lasso.fit(scaled, target).coef_[0]) for target in targets)
        while np.count_nonzero(weights) >= SIZES[len(panels)]:
            panels.append(np.argsort(-weights, kind="stable")[: SIZES[len(panels)]])
            if len(panels) == len(SIZES):
                return panels
    return panels + [np.flatnonzero(weights)] * (len(SIZES) - len(panels))


PEERS = {
    "Top F-test": top_f_test,
    "mRMR": mrmr,
    "SVM-RFE": svm_rfe,
    "L1 logistic": l1_logistic,
}
