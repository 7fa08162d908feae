"""The category analysis of a study: the selection, with all that is needed to read it."""

from collections.abc import Iterable
from typing import Self

import pandas as pd
from pydantic import Field

from markerscope.categories.candidates.terms import Candidates, prepare_categories
from markerscope.categories.hierarchy import graph_around, inherited_through, themes
from markerscope.categories.replication import Replication, replicate
from markerscope.categories.result import CategoryResult
from markerscope.categories.selection import select_and_describe
from markerscope.categories.settings import CategorySettings
from markerscope.knowledge.collection import Collection, Provenance
from markerscope.knowledge.links import Link, link_to
from markerscope.recipes import Recipe, recipes_of
from markerscope.records import Record, Table
from markerscope.study.model import Study
from markerscope.tasks import Progress, own_threads, part_of, silent


class CategoryAnalysis(Record):
    """Genes go by symbol here, as in `result`; `genes` leads back to the study's columns."""

    settings: CategorySettings
    study_name: str
    provenance: Provenance
    notes: tuple[str, ...]
    result: CategoryResult
    funnel: Table  # step, terms: how many each filter leaves
    selected: Table  # by category, in order: title, definition, accession, and GO's theme
    terms: Table  # by category, for every term with a measured gene: title, size, direct
    graph: Table | None  # term, parent, relation: GO above the selected terms, and just below
    genes: Table  # by member of a selected category: name, column, other_columns
    replication: Replication | None = None
    inputs: dict[str, Recipe] = Field(default_factory=dict)

    @property
    def concerns(self) -> tuple[str, ...]:
        return self.result.concerns

    @property
    def table(self) -> pd.DataFrame:
        """The selected categories in order, with their titles."""
        table = self.result.table.copy()
        table.insert(1, "title", self.selected["title"].to_numpy())
        if self.replication:
            table["replicated"] = self.replication.table["verdict"].to_numpy()
        return table

    def link(self, category: str) -> Link | None:
        """The page of a category on AmiGO or its pathway site."""
        return link_to(self.selected["accession"].get(category, category))

    def gene_sets(self) -> dict[str, list[str]]:
        """The measured genes of each selected category."""
        members = self.result.members
        return {c: members["gene"][members["category"] == c].tolist() for c in self.selected.index}

    def columns_of(self, category: str) -> list[str]:
        """The study's columns for a selected category's genes, with all of a gene's probes."""
        genes = self.genes.loc[self.gene_sets()[category]]
        return [*genes["column"], *(c for others in genes["other_columns"] for c in others)]

    def categories_of(self, columns: Iterable[str]) -> dict[str, list[str]]:
        """For each of the study's columns, such as a marker, the selected categories it is in."""
        held = {category: set(self.columns_of(category)) for category in self.selected.index}
        return {column: [c for c in held if column in held[c]] for column in columns}

    def without_expression(self) -> Self:
        return self.model_copy(update={"result": self.result.without_expression()})


@own_threads()
def analyse_categories(
    study: Study,
    settings: CategorySettings | None = None,
    *,
    collection: Collection | None = None,
    test: Study | None = None,
    progress: Progress = silent,
) -> CategoryAnalysis:
    """Select non-redundant gene categories for a study.

    `collection`, from `read_gmt` or `read_go_annotations`, takes the place of the bundled sets.
    The study's subjects and covariates are allowed for, and its test samples influence nothing.
    With a second study as `test`, each selected category is marked as replicated there or not.
    """
    settings = settings or CategorySettings()
    progress(0.0, "Matching genes to categories")
    candidates = prepare_categories(study, settings, collection)
    choices = settings.n, settings.method, settings.permutations, settings.seed
    concerns = candidates.cohort.concerns
    result = select_and_describe(
        candidates.problem(), *choices, concerns, part_of(progress, 0.15, 0.9)
    )
    source, chosen = candidates.collection, result.table["category"].tolist()
    selected, graph = source.terms.loc[chosen].astype(object), None
    if source.ontology is not None:
        sizes = candidates.terms["size"]
        graph = graph_around(source.ontology, chosen, sizes)
        selected["theme"] = themes(source.ontology, chosen, sizes / result.n_genes)
        members = result.members.assign(through=inherited_through(candidates, result.members))
        members["direct"] = members["through"] == ""
        result = result.model_copy(update={"members": members})
    progress(0.9, "Testing the second study" if test else "Describing the categories")
    return CategoryAnalysis(
        settings=settings,
        study_name=study.name,
        provenance=source.provenance,
        notes=(*source.provenance.notes, *candidates.notes, *result.notes),
        result=result,
        funnel=candidates.funnel,
        selected=selected,
        terms=_terms(candidates, graph),
        graph=graph,
        genes=_genes(candidates, result.members["gene"].unique()),
        replication=replicate(candidates, result, test, settings, collection) if test else None,
        inputs=recipes_of(collection=collection, test=test),
    )


def _terms(candidates: Candidates, graph: pd.DataFrame | None) -> pd.DataFrame:
    terms = candidates.terms.assign(title=candidates.titles)
    if graph is not None:
        terms = terms[terms.get("with_electronic", terms["size"]) > 0]
        # Thousands of GO titles would double a run file, and a search finds them in the bundle.
        if not candidates.collection.provenance.uploaded:
            drawn = terms.index.isin([*graph["term"], *graph["parent"]])
            terms = terms.assign(title=terms["title"].where(terms["passed"] | drawn, ""))
    return terms.filter(["title", "size", "direct", "with_electronic"]).astype({"title": object})


def _genes(candidates: Candidates, members: Iterable[str]) -> pd.DataFrame:
    genes = candidates.genes.table.loc[list(members), ["name", "column"]]
    others: dict[str, list[str]] = {gene: [] for gene in genes.index}
    for column, gene in candidates.genes.gene_of.drop(genes["column"]).items():
        if gene in others:
            others[gene].append(column)
    return genes.assign(other_columns=pd.Series(others, dtype=object))
