"""The ontology and the collections that ship with Markerscope; `rebuild` writes their tables."""

import json
from functools import cache
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow.parquet as pq

from markerscope.knowledge.collection import Collection, Provenance, entrez_named
from markerscope.knowledge.ontology import Ontology

DATA = Path(__file__).parent / "data"
GO_CREDIT = "Gene Ontology Consortium, CC BY 4.0; annotations through NCBI Gene"


@cache
def releases() -> dict[str, str]:
    """The release of `ontology`, of the GO `annotations` and of the `pathways`."""
    return dict(json.loads((DATA / "releases.json").read_bytes()))


def go_release() -> str:
    return f"ontology {releases()['ontology']}, annotations {releases()['annotations']}"


def pathway_release() -> str:
    return releases()["pathways"]


@cache
def bundled_ontology() -> Ontology:
    # Arrow holds the definitions in a third of the memory that Python's strings take.
    terms = _table("go_terms", types_mapper=pd.ArrowDtype)
    return Ontology(
        release=releases()["ontology"],
        terms=terms.set_index(terms.pop("term").astype(object)).rename_axis(None),
        edges=_table("go_edges"),
        successors=_table("go_successors")["successor"],
    )


@cache
def bundled_go(branch: str, provenance: Provenance) -> Collection:
    ontology = bundled_ontology().branch(branch)
    annotations = _table(f"{branch}_annotations")
    terms = ontology.terms.assign(accession=ontology.terms.index)
    return Collection(provenance, terms, annotations, entrez_named(annotations), "human", ontology)


@cache
def bundled_pathways(name: str, provenance: Provenance) -> Collection:
    terms = _table(f"{name}_terms")
    annotations = _table(f"{name}_annotations")
    return Collection(provenance, terms, annotations, entrez_named(annotations), "human")


def _table(name: str, **options: Any) -> pd.DataFrame:
    # Arrow's threads would each keep memory of their own, and the tables are small.
    table = pq.ParquetFile(DATA / f"{name}.parquet").read(use_threads=False)
    return table.to_pandas(use_threads=False, **options)
