"""A study's columns as genes: one column for each, chosen without looking at the labels."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from markerscope.errors import InputError, listed
from markerscope.knowledge.collection import Collection
from markerscope.knowledge.genes import Species
from markerscope.knowledge.matching import (
    crosses_species,
    match_entrez,
    match_names,
    refuse_other_organism,
)
from markerscope.preparation.chain import Prepared
from markerscope.records import Flags, Floats, Ints
from markerscope.study.accessions import suggested_platform
from markerscope.study.model import Study
from markerscope.tasks import runs


@dataclass(frozen=True, eq=False)
class MeasuredGenes:
    """A gene goes by its symbol, or by its column's name where the symbol is unknown or shared."""

    columns: Ints  # their positions in the study
    table: pd.DataFrame  # by gene: column, entrez, symbol, name, identity
    gene_of: pd.Series  # by the study's column, including probes that were passed over
    matches: pd.DataFrame  # the collection's `gene` and the `position` of a measured one
    notes: tuple[str, ...]
    species: Species | None

    def find(self, collection: Collection) -> pd.DataFrame:
        """As `matches`, for another collection, which may name any probe of a gene."""
        column_of = self.gene_of.map(self.table["column"])
        named = match_names(collection, column_of.index).map(column_of)
        return _matches(collection, self.table, named, self.species)


def measure_genes(study: Study, prepared: Prepared, collection: Collection) -> MeasuredGenes:
    """The usable genes, matched to those of the collection."""
    refuse_other_organism(collection, study.gene_match)
    identities = _identities(study, collection)
    named = match_names(collection, identities.index)
    if collection.ontology is not None:
        identities = _with_symbols(identities, named)
    if named.empty:
        identities = identities[identities["identity"] != ""]
    if identities.empty:
        raise _no_match(study, collection)
    columns = study.expression.columns.get_indexer(identities.index)
    usable, means = prepared.usable[columns], _means(prepared, columns)
    kept = _representatives(identities, means, usable, identities.index.isin(named))
    table = _by_gene(identities[kept])
    matches = _matches(collection, table, named, study.species)
    if matches.empty:
        raise _no_match(study, collection)
    return MeasuredGenes(
        columns=columns[kept],
        table=table,
        gene_of=_gene_of(identities, table),
        matches=matches,
        notes=_notes(study, collection, usable, kept),
        species=study.species,
    )


def _identities(study: Study, collection: Collection) -> pd.DataFrame:
    """Each column's gene. Columns with the same `identity` measure the same one."""
    genes = study.genes
    if collection.organism == "other":
        # Yeast's ACT1 must not be taken for the human gene of that alias: only a probe map counts.
        given = genes.iloc[:0] if study.probe_map is None else study.probe_map
        genes = given.reindex(genes.index, fill_value="")
    by_symbol = genes["symbol"] if collection.provenance.uploaded else ""
    return genes.assign(identity=genes["entrez"].where(genes["entrez"] != "", by_symbol))


def _with_symbols(identities: pd.DataFrame, named: pd.Series) -> pd.DataFrame:
    """Annotations know the symbols of genes that the bundled tables do not."""
    symbols = {column: gene for gene, column in named.items() if gene != column}
    known = identities["symbol"].items()
    return identities.assign(symbol=[symbol or symbols.get(column, "") for column, symbol in known])


def _means(prepared: Prepared, columns: Ints) -> Floats:
    means = np.empty(len(columns))
    for block in runs(len(columns), len(prepared.rows)):
        values = prepared.take(columns=columns[block])
        means[block] = np.nansum(values, axis=0) / np.maximum((~np.isnan(values)).sum(axis=0), 1)
    return means


def _representatives(identities: pd.DataFrame, means: Floats, usable: Flags, named: Flags) -> Flags:
    """A gene's columns that the collection names, or else its column with the highest mean."""
    order = np.lexsort((identities.index.to_numpy(str), -means, ~named, ~usable))
    first = np.empty(len(order), dtype=bool)
    first[order] = ~identities["identity"].iloc[order].duplicated()
    return np.asarray(usable & (first | named | (identities["identity"] == "")))


def _by_gene(identities: pd.DataFrame) -> pd.DataFrame:
    table = identities.rename_axis("column").reset_index()
    symbols = table["symbol"]
    clear = (symbols != "") & ~symbols.duplicated(keep=False) & ~symbols.isin(table["column"])
    return table.set_index(symbols.where(clear, table["column"]).rename("gene"))


def _gene_of(identities: pd.DataFrame, table: pd.DataFrame) -> pd.Series:
    known = table[table["identity"] != ""].drop_duplicates("identity")
    same_gene = identities["identity"].map(pd.Series(known.index, index=known["identity"]))
    own = pd.Series(table.index, index=table["column"])
    return pd.concat([own, same_gene.drop(own.index).dropna()])


def _matches(
    collection: Collection, table: pd.DataFrame, named: pd.Series, species: Species | None
) -> pd.DataFrame:
    """Each of the collection's genes is matched in the first of three ways that finds it."""
    by_column = table.set_index("column")
    by_entrez = match_entrez(collection, by_column["entrez"], species)
    by_symbol = match_names(collection, table.index).map(table["column"])
    found = named
    for columns in (by_entrez, by_symbol):
        found = pd.concat([found, columns[~columns.index.isin(found.index)].astype(object)])
    matches = pd.DataFrame({"gene": found.index, "position": by_column.index.get_indexer(found)})
    return matches[matches["position"] >= 0]


def _notes(study: Study, collection: Collection, usable: Flags, kept: Flags) -> tuple[str, ...]:
    flat = "are barely expressed or constant" if study.scale == "counts" else "are constant"
    left_out = {
        "match no known gene": study.expression.shape[1] - len(usable),
        flat: (~usable).sum(),
        "repeat a gene (the one with the highest mean is kept)": (usable & ~kept).sum(),
    }
    reasons = "; ".join(f"{count:,} that {why}" for why, count in left_out.items() if count)
    notes = [] if collection.organism == "other" else list(study.gene_match.notes)
    if reasons:
        notes.append(
            f"The study's {study.expression.shape[1]:,} identifiers give {kept.sum():,} genes. "
            f"Left out: {reasons}."
        )
    if crosses_species(collection, study.species):
        notes.append(
            f"The gene sets are of {collection.organism} genes, matched to this {study.species} "
            "study through orthologs (HCOP, three or more sources)."
        )
    return tuple(notes)


def _no_match(study: Study, collection: Collection) -> InputError:
    examples = listed(study.expression.columns[:3])
    if collection.provenance.uploaded:
        return InputError(
            f"None of the genes in {collection.provenance.label} (such as "
            f"{listed(collection.entrez.index[:3])}) is measured in this study, whose identifiers "
            f"are such as {examples}. Use the same kind of identifier in both, or add a probe map "
            "to the study."
        )
    return unidentified_genes(study)


def unidentified_genes(study: Study) -> InputError:
    remedy = (
        "Add a probe map to the study, fetch the GO annotations of its organism, or supply gene "
        "sets (GMT) or GO annotations that use these identifiers."
    )
    if platform := suggested_platform(study):
        remedy = (
            f"They look like probes of {platform.label}. Add a probe map: fetch it on the Data "
            f"page, or give {platform.accession} as the probe map."
        )
    return InputError(
        f"This study's identifiers (such as {listed(study.expression.columns[:3])}) could not be "
        "matched to annotated human, mouse or rat genes, so no categories can be found for them. "
        f"{remedy} Markers need none of this."
    )
