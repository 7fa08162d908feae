"""Read an ontology in OBO format, through goatools."""

import re
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from goatools.obo_parser import GODag

from markerscope import limits
from markerscope.errors import InputError
from markerscope.knowledge.ontology import Ontology

_REMEDY = "Download go-basic.obo again from geneontology.org."
_MOST_GENERATIONS = 100  # GO has about 20
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')


def parse_obo(text: str, name: str) -> Ontology:
    """The ontology in the text of the file called `name`."""
    limits.GENE_SETS.check(text.count("[Term]"), name)
    dag = _load(text, name)
    current = {key: term for key, term in dag.items() if key == term.id and not term.is_obsolete}
    if not current:
        raise InputError(f"{name} holds no ontology terms. {_REMEDY}")
    terms = [(term.name, _definition(term), term.namespace) for term in current.values()]
    ontology = Ontology(
        release=(dag.data_version or "").strip().removeprefix("releases/"),
        terms=pd.DataFrame(terms, index=list(current), columns=["title", "definition", "branch"]),
        edges=_edges(current),
        successors=_successors(dag, current),
    )
    if _is_bottomless(ontology):
        raise InputError(
            f"In {name}, a term is its own ancestor or lies {_MOST_GENERATIONS} or more "
            f"generations deep. {_REMEDY}"
        )
    return ontology


def _load(text: str, name: str) -> Any:
    # goatools takes only a file name, and opens it in the locale's encoding.
    with TemporaryDirectory() as folder:
        path = Path(folder, "ontology.obo")
        path.write_text(text, errors="replace", newline="")
        try:
            attributes = {"def", "relationship", "replaced_by"}
            return GODag(str(path), attributes, load_obsolete=True, prt=None)
        except KeyError as error:
            raise InputError(
                f"{name} refers to the term {error} without defining it, so it may have been cut "
                f"short. {_REMEDY}"
            ) from None
        except (AssertionError, IndexError, RecursionError, ValueError):
            raise InputError(f"{name} is not a well-formed OBO file. {_REMEDY}") from None


def _definition(term: Any) -> str:
    """The sentence of a `def:` line, without its references and escapes."""
    quoted = _QUOTED.match(getattr(term, "defn", ""))
    return re.sub(r"\\(.)", r"\1", quoted[1].replace(r"\n", " ")) if quoted else ""


def _edges(current: dict[str, Any]) -> pd.DataFrame:
    edges = [
        (key, parent.id, relation)
        for key, term in current.items()
        for relation, parents in [
            ("is_a", term.parents),
            ("part_of", term.relationship.get("part_of", ())),
        ]
        for parent in parents
        if parent.id in current
    ]
    table = pd.DataFrame(sorted(edges), columns=["term", "parent", "relation"], dtype="category")
    return table.drop_duplicates(["term", "parent"], ignore_index=True)


def _successors(dag: Any, current: dict[str, Any]) -> pd.Series:
    """Follow alternative IDs and `replaced_by`, which may name a term that was itself replaced."""
    successors = {}
    for retired in dag.keys() - current.keys():
        term, seen = dag[retired], set()
        while term is not None and term.is_obsolete and term.id not in seen:
            seen.add(term.id)
            term = dag.get(term.replaced_by.partition(" ")[0])
        if term is not None and term.id in current:
            successors[retired] = term.id
    return pd.Series(successors, dtype=object).sort_index()


def _is_bottomless(ontology: Ontology) -> bool:
    """Whether some path upwards never ends, or is so long that propagation would not."""
    generation = np.ones(len(ontology.terms), dtype=bool)
    for _ in range(_MOST_GENERATIONS):
        generation = generation @ ontology.parents
    return bool(generation.any())
