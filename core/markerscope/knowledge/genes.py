"""Recognise genes by symbol, alias, Entrez ID, Ensembl ID or probe, and tell their species."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

Species = Literal["human", "mouse", "rat"]

TABLES = Path(__file__).parent / "data"
SPECIES: tuple[Species, ...] = ("human", "mouse", "rat")
# A name of two kinds is read as the earlier one.
KINDS = ("Entrez IDs", "Ensembl IDs", "gene symbols", "Affymetrix U95 probes", "gene aliases")
PROBE_MAP_COLUMNS = ("entrez", "symbol", "name")
GENES_CREDIT = (
    "NCBI Gene (public domain), from org.Hs.eg.db 3.23.1; U95 probes from hgu95a.db 3.13 "
    "(Artistic-2.0); mouse and rat orthologs from HCOP, through babelgene 22.9 (MIT)"
)

# Below this share, the names that match are taken to do so by chance, as `F2` among f1 to f2000.
_LEAST_MATCHED = 0.1


@dataclass(frozen=True, eq=False)
class GeneMatch:
    table: pd.DataFrame  # a row per name; text columns entrez, symbol and name, "" where unknown
    kind: str | None  # one of KINDS, or "probes with a map"
    species: Species | None

    @property
    def rate(self) -> float:
        return float((self.table["entrez"] != "").mean())

    @property
    def unmatched(self) -> list[str]:
        return list(self.table.index[self.table["entrez"] == ""])


def identify_genes(names: Iterable[str], probe_map: pd.DataFrame | None = None) -> GeneMatch:
    """Find the gene that each name stands for. A name that fits several genes matches none.

    `probe_map` has a row per probe and the text columns `PROBE_MAP_COLUMNS`, "" where unknown. It
    goes before the bundled tables. Its symbols and names stand where those do not know the gene.
    """
    index = pd.Index(list(names), dtype=object)
    given = pd.DataFrame("", index=index, columns=PROBE_MAP_COLUMNS)
    if probe_map is not None:
        given = probe_map.reindex(index, fill_value="")
    attempts = [_hits(given["entrez"]), _hits(given["symbol"])] if probe_map is not None else []
    hits = pd.concat([*attempts, _hits(index)], keys=range(len(attempts) + 1), names=["attempt"])
    hits = hits.reset_index("attempt")
    if hits.empty:
        return GeneMatch(given.assign(entrez=""), None, None)
    species = _likeliest_species(hits)
    hits = hits[hits["species"] == species].sort_values(["attempt", "kind"])
    hits = hits.drop_duplicates("position")
    cells = given.assign(entrez="").to_numpy(dtype=object, copy=True)
    found = _table("genes").take(hits["gene"].to_numpy()).select(PROBE_MAP_COLUMNS)
    cells[hits["position"]] = np.column_stack([column.to_numpy() for column in found.columns])
    mapped = (hits["attempt"] < len(attempts)).mean() > 0.5
    kind = "probes with a map" if mapped else KINDS[hits["kind"].mode()[0]]
    return GeneMatch(pd.DataFrame(cells, index, PROBE_MAP_COLUMNS), kind, SPECIES[species])


def human_orthologs(species: Species) -> pd.DataFrame:
    """The text columns `entrez` and `human_entrez`, a row per pair of orthologs."""
    orthologs = _table("orthologs")
    pairs = orthologs.filter(pc.equal(orthologs["species"], SPECIES.index(species)))
    return pairs.select(["entrez", "human_entrez"]).to_pandas()


def _hits(names: Iterable[str]) -> pd.DataFrame:
    """Each reading of each name: its position, species, kind, row of `genes`, and case."""
    written = pa.array(list(names), pa.string())
    # `ENSG00000141510.17`, `TP53|7157` and `ENSG00000141510_TP53` are known by their first part.
    first_part = r"^(ENS[A-Z]*G\d+)[._| ].*$|^([^|]+)\|.*$"
    keys = pc.replace_substring_regex(pc.utf8_upper(written), first_part, r"\1\2")
    distinct = keys.dictionary_encode()
    identifiers = _table("identifiers")
    key = pc.index_in(identifiers["identifier"], distinct.dictionary)
    readings = identifiers.drop_columns("identifier").append_column("key", key).drop_null()
    positions = pd.DataFrame({"key": distinct.indices, "position": np.arange(len(written))})
    hits = positions.merge(readings.to_pandas(), on="key")
    symbols = _table("genes")["symbol"].take(hits["gene"].to_numpy())
    hits["same_case"] = pc.equal(symbols, written.take(hits["position"].to_numpy())).to_numpy()
    given = pc.sum(pc.not_equal(written, ""), min_count=0).as_py()
    by_chance = hits["position"].nunique() < _LEAST_MATCHED * given or _are_numbered(written)
    return hits.iloc[:0] if by_chance else hits


def _are_numbered(names: pa.Array) -> bool:
    """Whether names only count the genes, as 1, 2, 3 or G1, G2, G3 do."""
    parts = pc.extract_regex(names, r"^(?P<stem>\D{0,4})(?P<number>\d{1,9})$")
    if len(names) < 3 or parts.null_count or len(parts.field("stem").unique()) > 1:
        return False
    numbers = parts.field("number").cast(pa.int64()).to_numpy()
    return bool(numbers.max() <= 2 * len(numbers))


def _likeliest_species(hits: pd.DataFrame) -> int:
    """Most symbols are shared between the species, so their case settles a close call."""
    weights = np.where(hits["kind"] == KINDS.index("gene aliases"), 0.3, 1 + hits["same_case"] / 10)
    best = hits.assign(weight=weights).groupby(["species", "position"])["weight"].max()
    return int(best.groupby("species").sum().idxmax())


@cache
def _table(name: str) -> pa.Table:
    return pq.ParquetFile(TABLES / f"{name}.parquet").read(use_threads=False).combine_chunks()
