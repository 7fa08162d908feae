"""A marker result in tables."""

from typing import TYPE_CHECKING

import pandas as pd

from markerscope.markers.result import MarkerResult
from markerscope.presentation.genes.words import gene_labels
from markerscope.statistics.evaluation import Evaluation

if TYPE_CHECKING:
    from markerscope.categories.analysis import CategoryAnalysis

SHARES = (
    *("Gene chosen", "Cluster chosen", "Recall", "Missed", "Sweep accuracy (optimistic)"),
    *("Balanced accuracy", "Accuracy from", "Accuracy to"),
)
_EFFECTS = {"log2_fold_change": "Log2 fold change", "mean_level": "Mean level", "q_value": "q"}
_SCORES = {"score": "Balanced accuracy", "low": "Accuracy from", "high": "Accuracy to"}


def _effects(genes: pd.DataFrame) -> dict[str, pd.Series]:
    """A result of release 0.1 has none."""
    known = [name for name in _EFFECTS if name in genes and genes[name].notna().any()]
    return {_EFFECTS[name]: genes[name] for name in known}


def panel_table(
    result: MarkerResult, cut: int | None = None, categories: CategoryAnalysis | None = None
) -> pd.DataFrame:
    markers, labels = result.marker_table(cut), gene_labels(result.top_genes).to_dict()
    columns = {
        "Marker": markers["gene"].map(labels),
        "Direction": markers["direction"],
        "Name": markers["name"],
        **_effects(markers),
        "Gene chosen": markers["chosen"],
        "Cluster chosen": markers["cluster_chosen"],
        "Cluster mates": [", ".join(labels[gene] for gene in mates) for mates in markers["mates"]],
        "Rank": markers["rank"],
        "Identifier": markers["gene"],
    }
    table = pd.DataFrame(columns)
    if markers["by_hand"].any():
        table["By hand"] = markers["by_hand"]
    if categories is not None:
        titles, held = (
            categories.selected["title"].to_dict(),
            categories.categories_of(markers["gene"]),
        )
        table["Selected categories"] = ["; ".join(map(titles.get, ids)) for ids in held.values()]
    return table if markers["name"].any() else table.drop(columns="Name")


def top_gene_table(result: MarkerResult) -> pd.DataFrame:
    genes = result.top_genes
    columns = {
        "Rank": range(1, len(genes) + 1),
        "Gene": gene_labels(genes),
        "Higher in": genes["higher_in"],
        **_effects(genes),
        "Score": genes["score"],
        "Cluster": result.dendrogram.clusters(result.chosen_cut) + 1,
        "Marker": genes.index.isin(result.markers()),
        "Name": genes["name"],
        "Identifier": genes.index,
    }
    return pd.DataFrame(columns).reset_index(drop=True)


def cut_table(result: MarkerResult) -> pd.DataFrame:
    labels = gene_labels(result.top_genes).to_dict()
    columns = {
        "Clusters": result.cuts.index,
        "Genes": result.cuts["size"],
        "Sweep accuracy (optimistic)": result.cuts["loocv_accuracy"],
        result.method.loss: result.cuts["loss"],
        "Markers": [", ".join(map(labels.get, result.markers(cut))) for cut in result.cuts.index],
    }
    return pd.DataFrame(columns).reset_index(drop=True)


def recall_table(evaluation: Evaluation) -> pd.DataFrame:
    names = {"class": "Class", "samples": "Samples", "recall": "Recall", "auc": "Area under ROC"}
    ends = {"auc_low": "Area from", "auc_high": "Area to"}
    return evaluation.recall.reset_index().rename(columns=names | ends)


def score_table(scores: pd.DataFrame) -> pd.DataFrame:
    """Of the learning curve, or of the cohorts."""
    return scores.rename(columns=lambda name: _SCORES.get(name, name.capitalize()))


def confusion_table(evaluation: Evaluation) -> pd.DataFrame:
    return evaluation.confusion.add_prefix("Called ").rename_axis("True class").reset_index()


def sample_table(samples: pd.DataFrame) -> pd.DataFrame:
    names = {"sample": "Sample", "class": "Class", "miss_rate": "Missed", "called": "Usual call"}
    return samples.reset_index().rename(columns=names)


def tables(
    result: MarkerResult, categories: CategoryAnalysis | None = None
) -> dict[str, pd.DataFrame]:
    found = {
        "Marker panel": panel_table(result, categories=categories),
        "Accuracy by class": recall_table(result.nested),
        "Confusion matrix": confusion_table(result.nested),
        "Calls by sample": sample_table(result.nested.samples),
        "Top genes": top_gene_table(result),
        "Cuts": cut_table(result),
    }
    if result.learning_curve is not None:
        found["Learning curve"] = score_table(result.learning_curve)
    if result.cohorts is not None:
        found["Cohorts left out"] = score_table(result.cohorts)
    if result.test:
        found["Test accuracy by class"] = recall_table(result.test)
        found["Test calls by sample"] = sample_table(result.test.samples)
    return found
