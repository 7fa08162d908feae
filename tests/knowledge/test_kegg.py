import json

import pytest

import markerscope as ms
from markerscope.knowledge import kegg
from markerscope.knowledge.registry import COLLECTIONS
from tests.knowledge.kegg_server import kegg_server
from tests.knowledge.made_up import study_of

HUMAN = {
    "hsa04210": ("Apoptosis - multiple species", [7157, 581]),
    "hsa00010": ("Glycolysis", [2597]),
}


@pytest.fixture(autouse=True)
def service(monkeypatch, tmp_path):
    with kegg_server(HUMAN | {"mmu04210": ("Apoptosis", [22059])}) as server:
        monkeypatch.setenv("MARKERSCOPE_KEGG", "1")
        monkeypatch.setenv("MARKERSCOPE_KEGG_URL", server.url)
        monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(kegg, "_PAUSE_SECONDS", 0)
        yield server


def fetch():
    return COLLECTIONS["kegg"].load("human")


def test_an_analysis_on_kegg_names_its_terms_and_links_to_it(service):
    study = study_of(["TP53", "BAX", "GAPDH", "EGFR", "MYC"], raised=["TP53", "BAX"])
    analysis = ms.analyse_categories(study, ms.CategorySettings(collection="kegg", min_size=1, n=1))
    assert analysis.table["title"].tolist() == ["Apoptosis - multiple species"]
    assert sorted(analysis.gene_sets()["hsa04210"]) == ["BAX", "TP53"]
    assert analysis.link("hsa04210").url == "https://www.kegg.jp/pathway/hsa04210"
    assert "academic" in analysis.provenance.credit
    assert service.requests == ["/list/pathway/hsa", "/link/hsa/pathway"]


def test_a_mouse_study_gets_the_mouse_s_own_pathways():
    study = study_of(["Trp53", "Bax", "Gapdh"])
    analysis = ms.analyse_categories(study, ms.CategorySettings(collection="kegg", min_size=1))
    assert analysis.gene_sets() == {"mmu04210": ["Trp53"]}
    assert not any("ortholog" in note for note in analysis.notes)


def test_nothing_is_fetched_unless_the_host_allows_it(service, monkeypatch):
    monkeypatch.delenv("MARKERSCOPE_KEGG")
    with pytest.raises(ms.InputError, match=r"turned off.*MARKERSCOPE_KEGG=1"):
        fetch()
    assert service.requests == []


def test_a_second_request_is_served_from_the_cache(service):
    assert fetch().digest == fetch().digest
    assert len(service.requests) == 2


def test_an_old_copy_is_renewed_or_else_used_with_its_date(service, tmp_path):
    fetch()
    (path,) = tmp_path.glob("markerscope/*.json")
    path.write_text(json.dumps(json.loads(path.read_text()) | {"fetched": "2020-01-01"}))
    service.answer = (503, "")
    assert fetch().provenance.release == "fetched 2020-01-01"
    service.answer = None
    assert fetch().provenance.release != "fetched 2020-01-01"


def test_a_damaged_cache_is_fetched_again(service, tmp_path):
    first = fetch()
    next(tmp_path.glob("markerscope/*.json")).write_text('{"fetched": "20')
    assert fetch().digest == first.digest
    assert len(service.requests) == 4


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((403, ""), "HTTP 403"),
        ((200, "<html>Sign in</html>"), "not a list"),
        ((200, "\n"), "not a list"),
    ],
)
def test_a_bad_answer_is_explained_and_not_cached(service, tmp_path, answer, message):
    service.answer = answer
    with pytest.raises(ms.InputError, match=message):
        fetch()
    assert list(tmp_path.iterdir()) == []


def test_a_silent_server_times_out(service, monkeypatch):
    monkeypatch.setattr(kegg, "TIMEOUT_SECONDS", 0.1)
    service.awake.clear()
    with pytest.raises(ms.InputError, match="did not answer"):
        fetch()


def test_offline_the_message_offers_the_bundled_pathways(service):
    service.shutdown()
    service.server_close()
    with pytest.raises(ms.InputError, match=r"offline.*Reactome"):
        fetch()
