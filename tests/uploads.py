"""Small studies, written as a user would upload them."""

import numpy as np
import pandas as pd

import markerscope as ms

# Text that a page, a figure, a spreadsheet or a script would run or render if given the chance.
AWKWARD_CLASSES = ("=1+1 <b>bold</b>", "**[a](http://a.test)** :smile: $x$ www.a.test")
AWKWARD_GENE = "</script><img src=x onerror=window.hit=1>'''\\"


def write_study(folder, marker="PLANTED", classes=("case", "control"), seed=0, name="study"):
    """30 samples of real human genes, and one gene that parts the classes. Returns both paths."""
    random = np.random.default_rng(seed)
    genes = [marker, *ms.load_example("verhaak").expression.columns[:1500]]
    samples = [f"s{number}" for number in range(30)]
    codes = np.arange(30) % 2
    values = random.normal(8, 1, (len(genes), 30))
    values[0] += 6 * codes
    paths = folder / f"{name}.csv", folder / f"{name}-samples.csv"
    pd.DataFrame(values.round(3), pd.Index(genes, name="gene"), samples).to_csv(paths[0])
    table = pd.DataFrame({"sample": samples, "class": np.array(classes)[codes]})
    table.to_csv(paths[1], index=False)
    return paths
