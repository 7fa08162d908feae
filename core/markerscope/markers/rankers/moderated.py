"""The default ranker: a moderated effect size that gives every class its share of the top."""

import numpy as np

from markerscope.markers.rankers.blocks import GeneBlocks
from markerscope.records import Floats, Ints

_LEADERS = 10


def moderated_effect(blocks: GeneBlocks, codes: Ints) -> Floats:
    """The squared gap between one class and the others, over the SD plus the median gene's SD.

    The median keeps genes that barely vary from ranking high by luck (Tibshirani et al. 2002).
    Each class's effects are scaled so that its ten best match those of the other classes;
    otherwise the most distinct class would take every top place. A gene scores its best class.
    """
    sizes = np.bincount(codes)
    membership = np.eye(len(sizes))[:, codes] / sizes[:, None]
    moments = np.hstack([_means_and_sd(block, membership, sizes) for block in blocks])
    means, sd = moments[:-1], moments[-1]
    effects = _gaps(means) / (sd + (np.median(sd[sd > 0]) if sd.any() else 1))
    leaders = np.sort(effects, axis=1)[:, -_LEADERS:].mean(axis=1, keepdims=True)
    shared_out = effects * leaders.mean() / np.where(leaders > 0, leaders, 1)
    return np.asarray(shared_out.max(axis=0) ** 2)


def _gaps(means: Floats) -> Floats:
    """Each class's distance from the centre of all classes and from its nearest one, blended.

    The second part finds what tells two similar classes apart. With two classes, or for a gene
    that marks only one, the blend is the plain difference of the means.
    """
    nearest = [
        np.abs(np.delete(means, code, axis=0) - own).min(axis=0) for code, own in enumerate(means)
    ]
    return np.asarray((np.abs(means - means.mean(axis=0)) + nearest) / (2 - 1 / len(means)))


def _means_and_sd(block: Floats, membership: Floats, sizes: Ints) -> Floats:
    """A row of means per class, then the pooled SD within classes."""
    block -= block[0].copy()  # keeps the sums small, and a constant gene exactly zero
    means = membership @ block
    within = np.maximum(np.einsum("sg,sg->g", block, block) - sizes @ means**2, 0)
    return np.vstack([means, np.sqrt(within / max(len(block) - len(sizes), 1))])
