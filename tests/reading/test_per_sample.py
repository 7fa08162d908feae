"""One file for each sample, as the tools write them: loose, in folders and in archives."""

import gzip
import io
import tarfile
import zipfile

import joblib
import numpy as np
import pandas as pd
import pytest
import scipy.io
from threadpoolctl import threadpool_info

from markerscope.errors import InputError
from markerscope.reading.questions import Question
from markerscope.sources import Upload
from markerscope.study.opening import read_expression, read_study
from tests.reading.written import tabbed
from tests.study.clean import (
    GENES,
    LABELS,
    MATRIX,
    SAMPLES,
    assert_same,
    changes,
    sample_rows,
    text,
)

COUNTS = (2**MATRIX).round()
ESTIMATED = COUNTS + 0.37
TABLE = Upload("samples.csv", text(sample_rows()).encode())
TALLIES = [
    [f"N_{name}", 9, 9, 9] for name in ("unmapped", "multimapping", "noFeature", "ambiguous")
]
TX2GENE = [[f"NM_{i}{part}", gene] for i, gene in enumerate(GENES) for part in "12"]


def transcripts(counts):
    halves = np.column_stack([counts - 1, np.ones(len(counts))]).ravel().tolist()
    return zip((f"{name}.4" for name, _ in TX2GENE), halves, strict=True)


def salmon(counts):
    header = ["Name", "Length", "EffectiveLength", "TPM", "NumReads"]
    return [header, *([name, 900, 750.5, n / 7, n] for name, n in transcripts(counts))]


def kallisto(counts):
    header = ["target_id", "length", "eff_length", "est_counts", "tpm"]
    return [header, *([name, 900, 750.5, n, n / 7] for name, n in transcripts(counts))]


def rsem(counts):
    header = "gene_id transcript_id(s) length effective_length expected_count TPM FPKM"
    return [header.split(), *([g, "a,b", 900, 750, n, n / 7, n / 9] for g, n in counts.items())]


def rsem_isoforms(counts):
    header = "transcript_id gene_id length effective_length expected_count TPM FPKM IsoPct"
    rows = zip(transcripts(counts), TX2GENE, strict=True)
    return [header.split(), *([t, g, 900, 750, n, 1.5, 2.5, 50] for (t, n), (_, g) in rows)]


def star(counts, forward=0.0):
    rows = counts.astype(int).items()
    return [*TALLIES, *([g, n + 5, int(n * forward), n - int(n * forward)] for g, n in rows)]


def htseq(counts):
    rows = ([gene, "protein_coding", int(n)] for gene, n in counts.items())
    return [*rows, ["__no_feature", "", 77], ["__ambiguous", "", 5]]


def feature_counts(counts):
    header = ["Geneid", "Chr", "Start", "End", "Strand", "Length", f"bam/{counts.name}.bam"]
    rows = ([gene, "1;1", "5;50", "9;90", "+;+", 46, int(n)] for gene, n in counts.items())
    return [[f"# Program:featureCounts {counts.name}"], header, *rows]


def unknown_tool(counts):
    return [["gene", "fpkm", "count"], *([g, n / 9, n] for g, n in counts.items())]


def files(write, name, values=ESTIMATED):
    return {name.format(s): tabbed(write(row)).encode() for s, row in values.iterrows()}


def uploads(contents):
    return [Upload(name, data) for name, data in contents.items()]


def zipped(contents):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    return Upload("run.zip", packed.getvalue())


def tarred(contents, mode="w:gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, data in contents.items():
            member = tarfile.TarInfo(f"./{name}")
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return Upload("run.tar.gz", packed.getvalue())


def assert_counts(study, expected=ESTIMATED):
    assert study.scale == "counts"
    pd.testing.assert_frame_equal(study.expression, expected)
    assert study.labels.to_dict() == LABELS.to_dict()


@pytest.mark.parametrize("pack", [uploads, zipped, tarred])
@pytest.mark.parametrize(
    ("write", "name", "values"),
    [
        (rsem, "{}.genes.results", ESTIMATED),
        (rsem_isoforms, "{}.isoforms.results", ESTIMATED),
        (star, "{}_ReadsPerGene.out.tab", COUNTS),
        (star, "star/{}/ReadsPerGene.out.tab", COUNTS),
        (htseq, "{}.htseq.counts", COUNTS),
        (feature_counts, "{}.featureCounts.txt", COUNTS),
        (unknown_tool, "{}.tsv", COUNTS),
    ],
)
def test_files_of_genes(write, name, values, pack):
    assert_counts(read_study(pack(files(write, name, values)), TABLE), values)


@pytest.mark.parametrize("header", [[], [["TXNAME", "GENEID"]]])
@pytest.mark.parametrize("option", ["transcript_map", "probe_map"])
@pytest.mark.parametrize(
    ("write", "name"), [(salmon, "{}/salmon/quant.sf"), (kallisto, "out/{}/abundance.tsv")]
)
def test_transcripts_are_summed(write, name, option, header):
    table = Upload("t2g.csv", text(header + TX2GENE).encode())
    assert_counts(read_study(uploads(files(write, name)), TABLE, **{option: table}))


@pytest.mark.parametrize("name", ["{}_salmon/quant.sf", "quant_{}/quant.sf", "GSM1_{}_x.sf"])
def test_a_files_name_may_hold_more_than_its_samples(name):
    tables = [TABLE, Upload("tx2gene.csv", text(TX2GENE).encode())]
    assert_counts(read_study(zipped(files(salmon, name)), tables))


def test_a_matrix_of_transcripts_is_summed_unless_it_is_logged():
    table = Upload("tx2gene.csv", text(TX2GENE).encode())
    halves = pd.DataFrame({s: dict(transcripts(row)) for s, row in COUNTS.iterrows()})
    assert_counts(read_study([Upload("a.csv", halves.to_csv().encode()), table], TABLE), COUNTS)
    logs = Upload("a.csv", np.log2(halves + 0.3).to_csv().encode())
    with pytest.raises(InputError, match="cannot be summed"):
        read_study(logs, TABLE, transcript_map=table)


@pytest.mark.parametrize(
    ("header", "line"),
    [
        ("Gene ID,Gene Name,Reference,Strand,Start,End,Coverage,FPKM,TPM", "{g},-,1,+,1,9,2,3,{n}"),
        (
            "tracking_id,class_code,gene_id,gene_short_name,length,coverage,FPKM,FPKM_conf_lo",
            "{g},-,{g},{g},-,-,{n},0.5",
        ),
    ],
    ids=["StringTie", "Cufflinks"],
)
def test_abundances(header, line):
    def write(values):
        lines = [header, *(line.format(g=gene, n=n) for gene, n in values.items())]
        return [it.split(",") for it in lines]

    study = read_study(uploads(files(write, "{}.gene.abundance.txt")), TABLE)
    assert_same(study, ESTIMATED)
    assert study.scale == "linear"


def test_htseq_with_a_numeric_attribute():
    def write(counts):
        return [*([gene, 900, int(n)] for gene, n in counts.items()), ["__no_feature", "", 7]]

    assert_counts(read_study(uploads(files(write, "{}.txt", COUNTS)), TABLE), COUNTS)


def test_transcripts_stay_without_a_table_and_a_foreign_table_is_refused():
    given = uploads(files(salmon, "{}/quant.sf"))
    study = read_study(given, TABLE)
    assert study.expression.shape == (6, 24)
    assert "transcript-to-gene" in changes(study)
    with pytest.raises(InputError, match="does not give the genes"):
        read_study(given, TABLE, transcript_map=Upload("t.csv", b"tx,gene\nENST1,A\nENST2,B\n"))


def test_a_whole_output_folder(tmp_path):
    contents = files(salmon, "{}/quant.sf") | {"samples.csv": TABLE.data}
    contents |= {"tx2gene.tsv": tabbed(TX2GENE).encode(), "report.pdf": b"%PDF-1.4 \xff"}
    for sample in SAMPLES:
        contents[f"{sample}/cmd_info.json"] = b'{"a": 1}'
        contents[f"{sample}/aux_info/ambig_info.tsv"] = b"Unique\tAmbig\n1\t2\n"
        contents[f"__MACOSX/{sample}/._quant.sf"] = b"\0\5"
    for name, data in contents.items():
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(data)
    for source in (tmp_path, zipped(contents), uploads({f"a/{n}": d for n, d in contents.items()})):
        assert_counts(study := read_study(source))
        assert "report.pdf'." in changes(study)
    origin = read_study(sorted(tmp_path.glob("*/quant.sf")), TABLE).origin
    assert origin.arguments["expression_path"][:2] == ["S1/quant.sf", "S2/quant.sf"]


def test_genes_go_before_the_isoforms_beside_them():
    both = files(rsem, "{}.genes.results") | files(rsem_isoforms, "{}.isoforms.results", 2 * COUNTS)
    assert_counts(read_study(zipped(both), TABLE))


def test_geos_archive_of_compressed_files():
    plain = files(lambda row: list(row.astype(int).items()), "{}", COUNTS)
    contents = {f"GSM{n[1]}_liver.txt.gz": gzip.compress(data) for n, data in plain.items()}
    study = read_study(tarred(contents, "w"), labels=LABELS.rename(lambda name: f"GSM{name[1]}"))
    np.testing.assert_array_equal(study.expression, COUNTS)
    assert list(study.labels) == list(LABELS)


def test_an_archive_of_archives(monkeypatch):
    padding = {"notes.md": b"ab" * 50_000}
    quants = files(rsem, "{}").items()
    inner = {f"GSM1_{s}.zip": zipped({"rsem.genes.results": d}).data for s, d in quants}
    assert_counts(read_study(tarred(inner), TABLE))
    monkeypatch.setenv("MARKERSCOPE_MAX_BYTES", "300000")
    with pytest.raises(InputError, match="MARKERSCOPE_MAX_BYTES"):
        read_study(tarred({name: zipped(padding).data for name in inner}), TABLE)


def test_a_table_may_give_each_samples_path():
    table = [["files", "class"], *([f"/runs/{s}/rsem.genes.results", c] for s, c in LABELS.items())]
    logs = {f"{sample}/reads.txt": b"chr1\t5\nchr2\t7\n" for sample in SAMPLES}
    packed = zipped(files(rsem, "{}/rsem.genes.results") | logs)
    assert_counts(read_study(packed, Upload("s.csv", text(table).encode())))


def test_the_strand_is_read_from_the_counts_or_given():
    def read(forward, **options):
        contents = files(lambda row: star(row, forward), "{}ReadsPerGene.out.tab", COUNTS)
        return read_study(uploads(contents), TABLE, **options)

    assert_same(read(1.0), COUNTS)
    assert "STAR's forward counts" in changes(read(1.0))
    assert_same(read(0.5), COUNTS + 5)
    assert_same(read(0.0, strand="unstranded"), COUNTS + 5)


def test_another_quantity():
    given = uploads(files(rsem, "{}.genes.results"))
    study = read_study(given, TABLE, quantity="tpm")
    assert study.scale == "linear"
    np.testing.assert_allclose(study.expression, ESTIMATED / 7)
    with pytest.raises(InputError, match="Choose from 'expected_count', 'TPM', 'FPKM'"):
        read_study(given, TABLE, quantity="reads")


def test_unknown_quantities_are_asked_about():
    def write(row):
        return [["gene", "red", "green"], *([g, n, 1.5] for g, n in row.items())]

    given = uploads(files(write, "{}.txt", MATRIX))
    with pytest.raises(Question, match="'red', 'green'"):
        read_study(given, TABLE)
    assert_same(read_study(given, TABLE, quantity="red"))


def test_the_gdcs_download_with_its_sheet_and_clinical_table():
    header = "gene_id gene_name unstranded stranded_first stranded_second tpm_unstranded".split()  # noqa: SIM905
    contents, sheet = {"MANIFEST.txt": b"id\tfile\n"}, [["File ID", "File Name", "Case ID"]]
    sheet[0] += ["Sample ID", "Sample Type"]
    barcodes = [f"TCGA-AA-000{i // 2}-{i % 2}1A" for i in range(6)]
    for i, (sample, counts) in enumerate(COUNTS.iterrows()):
        name = f"f{9 - i}.rna_seq.augmented_star_gene_counts.tsv"
        rows = [["N_unmapped", "", 9, 9, 9, ""], *([g, g, n, 1, n, 0.5] for g, n in counts.items())]
        cells = [line[:: 1 if i else -1] for line in (header, *rows)]
        contents[f"id{i}/{name}"] = tabbed([["# gene-model: GENCODE v36"], *cells]).encode()
        sheet.append([f"id{i}", name, barcodes[i][:12], barcodes[i], LABELS[sample]])
    clinical = [["case_submitter_id", "gender", "vital_status", "treatment_type"]]
    for i, status in enumerate(["Alive", "Dead", "Alive"]):
        clinical += [[f"TCGA-AA-000{i}", "male", status, kind] for kind in ("Drug", "Radiation")]
    tables = [Upload(n, tabbed(t).encode()) for n, t in (("c.tsv", clinical), ("s.tsv", sheet))]
    study = read_study(tarred(contents), tables, "Sample Type")
    assert_same(study, COUNTS.set_axis(barcodes), LABELS.set_axis(barcodes))
    assert study.subject_column == "Case ID"
    assert list(study.samples["vital_status"]) == ["Alive", "", "Dead", "", "Alive", ""]
    assert set(study.samples["gender"]) == {"male"}
    download = tarred({"clinical.tsv": tables[0].data, "exposure.tsv": b"case_id\tpacks\n"})
    assert read_study(tarred(contents), [download, tables[1]], "Sample Type").digest == study.digest


@pytest.mark.parametrize("pack", [uploads, zipped])
@pytest.mark.parametrize("name", ["{}/quant.sf", "{}.txt"])
@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[: data.index(b"\n") + 1],
        lambda data: data[: data.index(b"NM_7")],
        lambda data: data[:-9],
        lambda data: b"<html>Not found</html>",
    ],
)
def test_one_damaged_file_refuses_the_set(pack, name, damage):
    contents = files(salmon, name)
    contents[name.format("S4")] = damage(contents[name.format("S4")])
    with pytest.raises(InputError, match="S4"):
        read_study(pack(contents), TABLE)


def test_files_of_one_name_need_their_folders():
    given = [Upload("quant.sf", data) for data in files(salmon, "{}").values()]
    with pytest.raises(InputError, match="zip archive"):
        read_study(given, TABLE)


def test_one_new_sample():
    given = uploads(files(rsem, "{}.genes.results"))[2]
    pd.testing.assert_frame_equal(read_expression(given), ESTIMATED.iloc[[2]])


def test_archives_are_held_to_the_limits(monkeypatch):
    contents = files(rsem, "{}.genes.results")
    with pytest.raises(InputError, match="cut short"):
        read_study(Upload("a.tar", tarred(contents, "w").data[:4608]), TABLE)
    monkeypatch.setenv("MARKERSCOPE_MAX_BYTES", "100000")
    large = b"a\t1\n" * 10_000
    for archive in (
        zipped({f"{i}.txt": large for i in range(3)}),
        zipped({f"{i}.txt.gz": gzip.compress(large) for i in range(3)}),
        tarred({f"{i}.txt": large for i in range(3)}),
    ):
        with pytest.raises(InputError, match="MARKERSCOPE_MAX_BYTES"):
            read_study(archive)
    monkeypatch.setenv("MARKERSCOPE_MAX_CELLS", "50")
    with pytest.raises(InputError, match="MARKERSCOPE_MAX_CELLS"):
        read_study(zipped(contents), TABLE)


def test_an_archive_of_two_matrices_is_asked_about():
    contents = {"counts.csv": COUNTS.T.to_csv(), "log.csv": MATRIX.T.to_csv()}
    archive = zipped(contents | {"samples.csv": LABELS.to_frame("class").assign(RIN=8.5).to_csv()})
    with pytest.raises(Question) as asked:
        read_study(archive)
    assert_same(read_study(archive, sheet=list(asked.value.choices)[1]))


def tenx(counts, prefix=""):
    entries = [f"{g + 1} {c + 1} {int(n)}" for (c, g), n in np.ndenumerate(counts)]
    size = f"13 {len(counts)} {len(entries) + 1}"
    lines = ["%%MatrixMarket matrix coordinate integer general", "%", size, *entries, "13 1 5"]
    features = [*([g, g, "Gene Expression"] for g in GENES), ["CD3", "CD3", "Antibody Capture"]]
    parts = {"matrix.mtx": "\n".join(lines), "features.tsv": tabbed(features)}
    parts["barcodes.tsv"] = "\n".join(counts.index)
    return {f"{prefix}{name}.gz": gzip.compress(part.encode()) for name, part in parts.items()}


def test_tenx():
    parts = tenx(COUNTS)
    assert_counts(read_study(uploads(parts), TABLE), COUNTS)
    with pytest.raises(InputError, match="Matrix Market"):
        read_study(uploads(parts)[0], TABLE)
    with pytest.raises(InputError, match="one folder"):
        read_study(uploads(parts | {"barcodes.tsv.gz": b"S1\nS2\n"}), TABLE)
    with pytest.raises(InputError, match="cut short"):
        read_study(
            uploads(parts | {"matrix.mtx.gz": gzip.decompress(parts["matrix.mtx.gz"])[:-40]})
        )


def test_tenx_is_read_on_one_thread_if_asked(monkeypatch):
    mmread, threads = scipy.io.mmread, []

    def watched(*arguments, **options):
        threads.extend(it["num_threads"] for it in threadpool_info() if it["user_api"] == "scipy")
        return mmread(*arguments, **options)

    monkeypatch.setattr(scipy.io, "mmread", watched)
    with joblib.parallel_config(n_jobs=1):
        read_study(uploads(tenx(COUNTS)), TABLE)
    assert threads == [1]


def test_tenx_libraries_take_their_class_from_a_table_of_libraries():
    parts = {}
    for library in "abcd":
        parts |= tenx(COUNTS, f"{library}_")
    study = read_study(zipped(parts), labels=dict(zip("abcd", "xxyy", strict=True)))
    assert study.labels["c_S1"] == "y"
    assert study.groups.nunique() == 4
