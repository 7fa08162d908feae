"""The synthetic study of Huang and Chow (2007), section 3.

The five sets are reconstructed from the paper's text.
"""

import numpy as np
import pandas as pd

from markerscope.records import Ints

SAMPLES = 100


def synthetic_study(seed: int, *, noisy: bool) -> tuple[pd.DataFrame, Ints, dict[str, list[int]]]:
    """Genes 1 to 6 carry the main signal, 7 to 12 a second one, and 13 to 32 none.

    The best answer is S2, then S5. If `noisy`, S5 also holds five genes without signal.
    """
    random = np.random.default_rng(seed)
    y = np.repeat([-1, 1], SAMPLES // 2)
    in_main = random.random(SAMPLES) < 0.7
    copies = []
    for carries in (in_main, ~in_main):
        signal = np.where(carries, y * random.normal(3, 1, SAMPLES), random.normal(size=SAMPLES))
        copies += [signal, *(signal + 0.2 * random.normal(size=(5, SAMPLES)))]
    values = np.column_stack([*copies, random.normal(size=(SAMPLES, 20))])
    extra = random.choice(np.arange(13, 33), 5 if noisy else 0, replace=False)
    gene_sets = {
        "S1": list(range(23, 31)),
        "S2": [1, 2],
        "S3": [1, 2, *range(13, 20)],
        "S4": [3, 4, 5, 6, 20, 21, 22],
        "S5": [8, 9, *extra.tolist()],
    }
    # A tie goes to the set that is given first, which must not always be the right one.
    shuffled = {str(name): gene_sets[name] for name in random.permutation(list(gene_sets))}
    return pd.DataFrame(values, columns=range(1, 33)), y, shuffled
