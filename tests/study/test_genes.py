import gzip

import numpy as np
import pandas as pd
import pytest

from markerscope.errors import InputError
from markerscope.knowledge.genes import human_orthologs, identify_genes
from markerscope.knowledge.genes_rebuild import rebuild_gene_tables
from tests.study.clean import ENTREZ, GENES, MATRIX, assert_same, changes, read, rows, text, upload

PROBES = [f"{7890000 + i}" for i in range(12)]
BY_PROBE = rows(MATRIX.set_axis(PROBES, axis=1))


@pytest.mark.parametrize(
    ("names", "kind"),
    [
        (["TP53", "ERBB2"], "gene symbols"),
        (["tp53", "erbb2"], "gene symbols"),
        (["TP53|7157", "ERBB2|2064"], "gene symbols"),
        (["LFS1", "HER2"], "gene aliases"),
        (["7157", "2064"], "Entrez IDs"),
        (["ENSG00000141510.17", "ENSG00000141736"], "Ensembl IDs"),
        (["1939_at", "33218_at"], "Affymetrix U95 probes"),
    ],
)
def test_kinds_of_identifier(names, kind):
    match = identify_genes(names)
    assert (match.kind, match.species, match.rate) == (kind, "human", 1)
    assert match.table.loc[names[0]].tolist() == ["7157", "TP53", "tumor protein p53"]
    assert match.table["symbol"].iloc[1] == "ERBB2"


@pytest.mark.parametrize(
    ("names", "species", "entrez"),
    [
        (["Actb", "Gapdh", "Myc"], "mouse", "11461"),
        (["ENSMUSG00000029580"], "mouse", "11461"),
        (["ENSRNOG00000034254"], "rat", "81822"),
    ],
)
def test_species(names, species, entrez):
    match = identify_genes(names)
    assert (match.species, match.table["entrez"].iloc[0]) == (species, entrez)
    orthologs = human_orthologs(species)
    assert "60" in set(orthologs["human_entrez"][orthologs["entrez"] == entrez])


@pytest.mark.parametrize("stem", ["", "f", "G", "gene_"])
def test_numbered_genes_are_not_recognised(stem):
    match = identify_genes(f"{stem}{i}" for i in range(1, 30))
    assert (match.kind, match.species, match.rate) == (None, None, 0)


def test_unmatched_names_are_given():
    match = identify_genes(["TP53", "no such gene", "SEPT2", "ACTB"])
    assert (match.rate, match.unmatched) == (0.75, ["no such gene"])
    assert match.table.loc["SEPT2", "symbol"] == "SEPTIN2"


@pytest.mark.parametrize("date", ["2-Sep", "02-Sep", "Sep-02", "2-Sep-06", "2021-09-02"])
def test_a_date_that_fits_one_gene_is_repaired(date):
    study = read(rows(MATRIX.rename(columns={"MYC": date})))
    assert_same(study, MATRIX.rename(columns={"MYC": "SEPTIN2"}))
    assert f"'{date}' as SEPTIN2" in changes(study)


def test_a_date_that_fits_two_genes_is_neither_repaired_nor_collapsed():
    cells = rows()
    cells[1][0] = cells[2][0] = "1-Mar"
    study = read(cells)
    np.testing.assert_array_equal(study.expression, MATRIX)
    assert study.gene_match.unmatched == ["1-Mar", "1-Mar (2)"]


@pytest.mark.parametrize(("matrix", "rule"), [(MATRIX, "mean"), ((2**MATRIX).round(), "sum")])
def test_repeated_genes_collapse_within_each_sample(matrix, rule):
    cells = rows(matrix)
    cells[9][0] = "ACTB"
    expected = matrix.assign(ACTB=matrix[["ACTB", "CD4"]].agg(rule, axis=1)).drop(columns="CD4")
    study = read(cells)
    pd.testing.assert_frame_equal(study.expression, expected)
    assert rule in changes(study)


MAPS = {
    "chip": [
        ["Probe Set ID", "Gene Symbol", "Gene Title"],
        *zip(PROBES, GENES, GENES, strict=True),
    ],
    "entrez": [["Entrez", "probe"], *zip(ENTREZ, PROBES, strict=True)],
    "unheaded": [["from", "to"], *zip(PROBES, GENES, strict=True)],
    "platform": [
        ["^PLATFORM = GPL0"],
        ["#ID = Probe set"],
        ["!platform_table_begin"],
        ["ID", "gene_assignment"],
        *(
            [probe, f"NM_1 // {gene} // a/b // 1p // 0 /// NM_2 // {gene} // c // 1p // 0"]
            for probe, gene in zip(PROBES, GENES, strict=True)
        ),
        ["!platform_table_end"],
    ],
}


@pytest.mark.parametrize("layout", MAPS)
def test_probe_maps(layout):
    probes = upload(text(MAPS[layout], "\t"))
    assert read(BY_PROBE).species is None
    for study in (read(BY_PROBE, probe_map=probes), read(BY_PROBE).with_probe_map(probes)):
        assert list(study.genes["symbol"]) == GENES


def test_a_probe_of_two_genes_has_none():
    cells = [*MAPS["chip"], (PROBES[0], "CD8A", "")]
    cells[2] = (PROBES[1], "ACTB /// ACTG1", "")
    assert read(BY_PROBE, probe_map=upload(cells)).gene_match.unmatched == PROBES[:2]


def test_the_map_of_another_platform_is_refused():
    with pytest.raises(InputError, match="lists none"):
        read(probe_map=upload([["probe", "symbol"], ["1_at", "A1BG"], ["2_at", "A2M"]]))


def test_rebuilding_from_ncbis_layout(tmp_path):
    files = {
        "knowledge/genes_human.tsv.gz": "#tax_id GeneID Symbol Synonyms dbXrefs description\n"
        "9606 1 AAA OLD|SHARED MIM:1|Ensembl:ENSG01 first\n9606 2 BBB SHARED - second\n",
        "knowledge/orthologs_mouse_rat.tsv.gz": "taxon_id entrez symbol ensembl human_entrez\n"
        "10090 7 Aaa ENSMUSG07 1\n",
        "platforms/hgu95a.tsv": "probe entrez\n1_at 2\n2_at 1\n2_at 2\n",
    }
    for name, content in files.items():
        data = content.replace(" ", "\t").encode()
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(gzip.compress(data) if name.endswith("gz") else data)
    rebuild_gene_tables(tmp_path, tmp_path)
    names = pd.read_parquet(tmp_path / "identifiers.parquet").query("species == 0")
    found = dict(zip(names["identifier"], names["gene"], strict=True))
    assert found == {"1": 0, "2": 1, "AAA": 0, "BBB": 1, "ENSG01": 0, "OLD": 0, "1_AT": 1}
