"""Read an ontology in OBO format, through goatools."""

import re
from collections.abc import Mapping
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd
from goatools.godag.go_tasks import get_go2ancestors, get_go2parents
from goatools.obo_parser import GODag
from scipy import sparse

from markerscope import limits
from markerscope.errors import InputError
from markerscope.knowledge.ontology import Ontology

_REMEDY = "Download go-basic.obo again from geneontology.org."
_MOST_GENERATIONS = 100  # GO has about 20
_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')


def parse_obo(text: str, name: str) -> Ontology:
    """The ontology in the text of the file called `name`."""
    limits.GENE_SETS.check(text.count("[Term]"), name)
    # goatools takes only a file name, and opens it in the locale's encoding.
    with TemporaryDirectory() as folder:
        path = Path(folder, "ontology.obo")
        path.write_text(text, errors="replace", newline="")
        return read_obo(path, name)


def read_obo(path: Path, name: str) -> Ontology:
    dag = _load(path, name)
    current = {key: term for key, term in dag.items() if key == term.id and not term.is_obsolete}
    if not current:
        raise InputError(f"{name} holds no ontology terms. {_REMEDY}")
    parents = _incidence(get_go2parents(dag, {"part_of"}), dag)
    if _is_bottomless(parents):
        raise InputError(
            f"In {name}, a term is its own ancestor or lies {_MOST_GENERATIONS} or more "
            f"generations deep. {_REMEDY}"
        )
    ancestors = _incidence(get_go2ancestors(current.values(), {"part_of"}), current)
    rows = np.flatnonzero([key in current for key in dag])
    terms = [(term.name, _definition(term), term.namespace) for term in current.values()]
    return Ontology(
        release=(dag.data_version or "").strip().removeprefix("releases/"),
        terms=pd.DataFrame(terms, index=list(current), columns=["title", "definition", "branch"]),
        edges=_edges(current),
        successors=_successors(dag, current),
        parents=parents[rows][:, rows],
        descendants=(ancestors.T + sparse.eye_array(len(current), dtype=bool)).tocsr(),
    )


def _load(path: Path, name: str) -> Any:
    try:
        attributes = {"def", "relationship", "replaced_by"}
        return GODag(str(path), attributes, load_obsolete=True, prt=None)
    except KeyError as error:
        raise InputError(
            f"{name} refers to the term {error} without defining it, so it may have been cut "
            f"short. {_REMEDY}"
        ) from None
    except AssertionError, IndexError, RecursionError, ValueError:
        raise InputError(f"{name} is not a well-formed OBO file. {_REMEDY}") from None


def _incidence(related: Mapping[str, set[str]], terms: Mapping[str, Any]) -> sparse.csr_array:
    """Terms x terms, true where the column is among those related to the row."""
    position = {key: row for row, key in enumerate(terms)}
    rows = [[position[k] for k in related.get(key, ()) if k in position] for key in terms]
    columns = np.fromiter(chain.from_iterable(rows), np.int32)
    starts = np.cumsum([0, *map(len, rows)], dtype=np.int32)
    return sparse.csr_array((np.ones(len(columns), bool), columns, starts), (len(terms),) * 2)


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


def _is_bottomless(parents: sparse.csr_array) -> bool:
    """Whether some path upwards never ends, or is so long that propagation would not."""
    generation = np.ones(parents.shape[0], dtype=bool)
    for _ in range(_MOST_GENERATIONS):
        generation = generation @ parents
    return bool(generation.any())
