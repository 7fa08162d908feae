"""A collection of gene sets, whatever its source."""

import hashlib
from dataclasses import dataclass, field, replace
from functools import cached_property

import pandas as pd

from markerscope.knowledge.ontology import Ontology
from markerscope.records import Call, Record

# One of `BUNDLED_SPECIES`, or "other" for an organism whose genes are not bundled.
Organism = str


class Provenance(Record):
    """Where a collection came from. `notes` say what was changed or lost in reading it."""

    label: str
    release: str = ""
    credit: str = ""
    notes: tuple[str, ...] = ()
    uploaded: bool = False


@dataclass(frozen=True, eq=False)
class Collection:
    """Terms, and the genes annotated to each directly. Pathways are terms with no ontology."""

    provenance: Provenance
    terms: pd.DataFrame  # by identifier: title, definition, accession
    annotations: pd.DataFrame  # term and gene (categorical), electronic
    entrez: pd.Series  # by the collection's name for a gene; "" where unknown
    organism: Organism | None
    ontology: Ontology | None = None
    synonyms: pd.Series = field(default_factory=lambda: pd.Series(dtype=object))  # name -> gene
    origin: Call | None = None  # the call that reads an uploaded collection again

    def branch(self, name: str) -> Collection:
        """One branch of a collection that has an ontology."""
        assert self.ontology is not None
        ontology = self.ontology.branch(name)
        rows = self.annotations[self.annotations["term"].isin(ontology.terms.index)]
        return replace(
            self,
            terms=self.terms.loc[ontology.terms.index],
            annotations=rows.assign(term=rows["term"].cat.remove_unused_categories()),
            ontology=ontology,
        )

    @cached_property
    def digest(self) -> str:
        """Changes whenever anything does that could change a result."""
        tables = [self.terms, self.annotations, self.entrez, self.synonyms]
        if self.ontology is not None:
            tables.append(self.ontology.edges)
        digest = hashlib.sha256(self.provenance.model_dump_json().encode())
        for table in tables:
            digest.update(pd.util.hash_pandas_object(table).to_numpy().tobytes())
        return digest.hexdigest()


def annotation_table(
    terms: pd.Series, genes: pd.Series, electronic: pd.Series | bool = False
) -> pd.DataFrame:
    """One row per term and gene, electronic only where no other evidence supports it."""
    rows = pd.DataFrame(
        {
            "term": terms.astype("category"),
            "gene": genes.astype("category"),
            "electronic": electronic,
        }
    )
    rows = rows.sort_values(["term", "gene", "electronic"])
    return rows.drop_duplicates(["term", "gene"], ignore_index=True)


def entrez_named(annotations: pd.DataFrame) -> pd.Series:
    """`Collection.entrez` for annotations that name their genes by Entrez ID."""
    return annotations["gene"].cat.categories.to_series()
