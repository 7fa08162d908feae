"""The one-way analysis of variance. The paper does not use it."""

import numpy as np

from markerscope.markers.rankers.blocks import GeneBlocks
from markerscope.records import Floats, Ints


def f_test(blocks: GeneBlocks, codes: Ints) -> Floats:
    """Variance between the classes over variance within them, kept finite."""
    sizes = np.bincount(codes)
    membership = np.eye(len(sizes))[:, codes]
    ratio = np.concatenate([_between_over_within(block, membership, sizes) for block in blocks])
    return ratio * max(len(codes) - len(sizes), 1) / max(len(sizes) - 1, 1)


def _between_over_within(block: Floats, membership: Floats, sizes: Ints) -> Floats:
    block -= block[0].copy()  # keeps the sums small, and a constant gene exactly zero
    sums = membership @ block
    mean = sums.sum(axis=0) / len(block)
    between = sizes @ (sums / sizes[:, None] - mean) ** 2
    total = np.einsum("sg,sg->g", block, block) - len(block) * mean**2
    within = np.maximum(total - between, 1e-12 * total)
    return np.asarray(between / np.where(within > 0, within, 1))
