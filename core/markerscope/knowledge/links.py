"""Links to the pages of terms and pathways.

A link is built from a recognised accession alone, so no uploaded file or run file can supply one.
"""

import re
from typing import NamedTuple


class Link(NamedTuple):
    site: str
    url: str


_PAGES = {
    r"GO:[0-9]{7}": Link("AmiGO", "https://amigo.geneontology.org/amigo/term/{}"),
    r"R-[A-Z]{3}-[0-9]+": Link("Reactome", "https://reactome.org/content/detail/{}"),
    r"WP[0-9]+": Link("WikiPathways", "https://www.wikipathways.org/instance/{}"),
    r"HALLMARK_[A-Z0-9_]+": Link("MSigDB", "https://www.gsea-msigdb.org/gsea/msigdb/cards/{}"),
    r"(?:hsa|mmu|rno)[0-9]{5}": Link("KEGG", "https://www.kegg.jp/pathway/{}"),
}
_ACCESSION = re.compile(rf"\b(?:{'|'.join(_PAGES)})\b")


def find_accession(text: str) -> str:
    """The first GO, Reactome, WikiPathways, Hallmark or KEGG accession in the text, or ""."""
    found = _ACCESSION.search(text)
    return found[0] if found else ""


def link_to(accession: str) -> Link | None:
    for pattern, page in _PAGES.items():
        if re.fullmatch(pattern, accession):
            return Link(page.site, page.url.format(accession))
    return None
