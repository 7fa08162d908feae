"""The ontology and the collections that ship with Markerscope; `rebuild` writes their tables."""

import json
from functools import cache
from pathlib import Path

import pandas as pd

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
    terms = pd.read_parquet(DATA / "go_terms.parquet", dtype_backend="pyarrow")
    return Ontology(
        release=releases()["ontology"],
        terms=terms.set_index(terms.pop("term").astype(object)).rename_axis(None),
        edges=pd.read_parquet(DATA / "go_edges.parquet"),
        successors=pd.read_parquet(DATA / "go_successors.parquet")["successor"],
    )


@cache
def bundled_go(branch: str, provenance: Provenance) -> Collection:
    ontology = bundled_ontology().branch(branch)
    annotations = pd.read_parquet(DATA / f"{branch}_annotations.parquet")
    terms = ontology.terms.assign(accession=ontology.terms.index)
    return Collection(provenance, terms, annotations, entrez_named(annotations), "human", ontology)


@cache
def bundled_pathways(name: str, provenance: Provenance) -> Collection:
    terms = pd.read_parquet(DATA / f"{name}_terms.parquet")
    annotations = pd.read_parquet(DATA / f"{name}_annotations.parquet")
    return Collection(provenance, terms, annotations, entrez_named(annotations), "human")
