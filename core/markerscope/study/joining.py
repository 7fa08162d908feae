"""Join studies from several laboratories into one, on the genes that they share."""

from collections.abc import Sequence
from functools import reduce

import numpy as np
import pandas as pd

from markerscope.design import headings
from markerscope.design.columns import one_spelling
from markerscope.errors import InputError, listed
from markerscope.recipes import Recipe
from markerscope.records import Call
from markerscope.study.cohort import Cohort
from markerscope.study.model import Study

COHORT_COLUMN = "cohort"


def join_studies(studies: Sequence[Study], names: Sequence[str] | None = None) -> Study:
    """One study whose covariate `cohort` holds `names`, by default those of the studies.

    Each is logged and normalised on its own. Then, blind to the classes, each gene gets the same
    mean in every cohort, and each cohort the spread of the first. Genes match by identity.
    """
    cohorts = _cohort_names(studies, names)
    if len(species := {study.species for study in studies} - {None}) > 1:
        raise InputError(
            f"The studies are of different organisms: {listed(sorted(map(str, species)))}."
        )
    samples = pd.concat(map(_sample_table, studies, cohorts, strict=True)).fillna("")
    samples["class"] = one_spelling(samples["class"])
    _check_classes(samples)
    if samples.index.has_duplicates:
        samples.index = pd.Index(samples[COHORT_COLUMN] + ": " + samples.index, name="sample")
    levels = [_levels_by_gene(study) for study in studies]
    shared = reduce(pd.Index.intersection, (table.columns for table in levels))
    if shared.empty:
        raise InputError(
            "The studies have no gene in common. Give each one whose rows are probes its probe map."
        )
    values = _aligned([table[shared] for table in levels], studies)
    recipes = [Recipe.of(study).model_dump(mode="json") for study in studies]
    covariates = dict.fromkeys(
        [COHORT_COLUMN, *(it for study in studies for it in study.covariates)]
    )
    return Study(
        name=" + ".join(cohorts),
        expression=pd.DataFrame(values, samples.index, shared),
        samples=samples,
        class_column="class",
        subject_column="subject" if any(study.subject_column for study in studies) else None,
        split_column="split" if any(study.split_column for study in studies) else None,
        covariates=tuple(name for name in covariates if name not in ("class", "subject", "split")),
        scale="log",
        normalise=False,
        changes=(
            f"Joined {listed(cohorts, 20)} on the {len(shared):,} genes that all of them measure.",
            "Each cohort was logged and normalised on its own. Each gene then got the same mean "
            "in every cohort, and each cohort the spread of the first.",
        ),
        origin=Call(
            function="join_studies", arguments={"studies": [*recipes], "names": [*cohorts]}
        ),
    )


def _cohort_names(studies: Sequence[Study], names: Sequence[str] | None) -> list[str]:
    if isinstance(studies, Study) or len(studies) < 2:
        raise InputError("Give a list of at least two studies to join.")
    if names is None:
        own = [study.name for study in studies]
        return [f"{name} {n}" if own.count(name) > 1 else name for n, name in enumerate(own, 1)]
    if len(names) != len(studies) or one_spelling(pd.Series(list(names))).nunique() < len(names):
        raise InputError(f"Give each of the {len(studies)} studies a name of its own.")
    return list(names)


def _sample_table(study: Study, cohort: str) -> pd.DataFrame:
    """Subjects and batches are a cohort's own, whatever they are called."""
    roles = {study.class_column, study.subject_column, study.split_column}
    table = study.samples[[name for name in study.samples if name not in roles]].copy()
    for name in table:
        if name in headings.BATCH:
            table[name] = f"{cohort}: " + table[name]
    subjects = study.labels.index.to_series() if study.groups is None else study.groups
    own = {
        "class": study.labels,
        COHORT_COLUMN: cohort,
        "subject": f"{cohort}: " + subjects,
        "split": np.where(study.design.is_test, "test", "train"),
    }
    return table.assign(**own)[list(dict.fromkeys([*own, *table]))]


def _check_classes(samples: pd.DataFrame) -> None:
    held = pd.crosstab(samples[COHORT_COLUMN], samples["class"]) > 0
    for cohort, own in held.iterrows():
        elsewhere = held.drop(index=cohort).any()
        if (own & elsewhere).sum() < 2:
            raise InputError(
                f"'{cohort}' has the classes {listed(held.columns[own])}, and the other studies "
                f"have {listed(held.columns[elsewhere])}. Each must share two classes with the "
                "others: rename them with `merge_classes`."
            )


def _levels_by_gene(study: Study) -> pd.DataFrame:
    """Log values by Entrez ID, or by name where there is none. A gene takes its highest probe."""
    prepared, entrez = Cohort.of_study(study).prepared(), study.genes["entrez"]
    values = prepared.preparation.apply(np.ascontiguousarray(study.expression.to_numpy()))
    keys = entrez.where(entrez != "", entrez.index.to_series()).to_numpy()
    table = pd.DataFrame(values, columns=keys).loc[:, prepared.usable]
    highest_first = np.argsort(-table[~study.design.is_test].mean().to_numpy(), kind="stable")
    return table.iloc[:, np.sort(highest_first[~table.columns[highest_first].duplicated()])]


def _aligned(tables: list[pd.DataFrame], studies: Sequence[Study]) -> np.ndarray:
    training = [table[~it.design.is_test] for table, it in zip(tables, studies, strict=True)]
    means, spreads = [it.mean() for it in training], [it.std().median() for it in training]
    gains = [spreads[0] / spread for spread in spreads]
    level = sum(mean * gain for mean, gain in zip(means, gains, strict=True)) / len(tables)
    parts = zip(tables, means, gains, strict=True)
    return np.vstack([(table - mean) * gain + level for table, mean, gain in parts])
