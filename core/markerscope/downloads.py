"""The one way out to the internet: public files, from fixed hosts, when the user asks for them.

A request holds an accession or an organism, and nothing else of a study.
"""

import gzip
import hashlib
import io
import os
import threading
import time
import zlib
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, NamedTuple
from urllib.parse import urljoin, urlsplit

from markerscope import configuration, limits
from markerscope.errors import InputError
from markerscope.tasks import Progress, silent

TIMEOUT_SECONDS = 20  # of silence
_PAUSE_SECONDS = 1 / 3  # KEGG blocks clients that make more than three calls a second
_FRESH_SECONDS = 30 * 24 * 3600
_CHUNK = 1 << 18
_BUSY = (429, 500, 502, 503, 504)


@dataclass(frozen=True)
class Service:
    name: str
    variable: str  # with which a host names a mirror
    address: str
    turn: threading.Lock = field(default_factory=threading.Lock)

    def url(self, path: str) -> str:
        return f"{(os.environ.get(self.variable) or self.address).rstrip('/')}/{path}"


KEGG = Service("KEGG", "MARKERSCOPE_KEGG_URL", "https://rest.kegg.jp")
GEO = Service("GEO", "MARKERSCOPE_GEO_URL", "https://www.ncbi.nlm.nih.gov")
NCBI_FILES = Service("NCBI", "MARKERSCOPE_NCBI_URL", "https://ftp.ncbi.nlm.nih.gov")
GO = Service("The GO Consortium", "MARKERSCOPE_GO_URL", "https://current.geneontology.org")


class Download(NamedTuple):
    data: bytes
    fetched: date


class NotFound(InputError):
    """The service answered, and has no such file."""


def fetch(
    service: Service,
    path: str,
    what: str,
    is_sound: Callable[[bytes], object],
    remedy: str,
    progress: Progress = silent,
) -> Download:
    """A recent copy from the cache, or else a new one, or else an old one with its date.

    `is_sound` tells the whole file from an error page or a part of it, which are never cached.
    """
    if not configuration.downloads_allowed():
        raise InputError(f"Downloads are turned off here (MARKERSCOPE_DOWNLOADS). {remedy}")
    url = service.url(path)
    cached, age = _cached(url, is_sound)
    if cached and age < _FRESH_SECONDS:
        return cached
    try:
        data = _get(service, url, what, progress)
        if not is_sound(data):
            raise InputError(
                f"{service.name} sent an error page or an incomplete file in place of {what}. "
                "Try again later."
            )
    except InputError as error:
        if cached:
            return cached
        raise type(error)(f"{error} {remedy}") from None
    _keep(url, data)
    return Download(data, date.today())


def gzip_of(*beginnings: bytes) -> Callable[[bytes], bool]:
    """The test for a whole gzip file whose content starts in one of these ways."""

    def is_sound(data: bytes) -> bool:
        with suppress(OSError, EOFError, zlib.error), gzip.open(io.BytesIO(data)) as content:
            starts_well = content.read(100).startswith(beginnings)
            while starts_well and content.read(_CHUNK * 16):
                limits.BYTES.check(content.tell(), "The download, decompressed,")
            return starts_well
        return False

    return is_sound


def _get(service: Service, url: str, what: str, progress: Progress) -> bytes:
    import requests
    import urllib3

    def stay_on_host(response: Any, **_: Any) -> None:
        target = urljoin(response.url, response.headers.get("Location", ""))
        if response.is_redirect and urlsplit(target)[:2] != urlsplit(url)[:2]:
            raise InputError(f"{service.name} pointed to another host, which is not followed.")

    progress(0.0, f"Asking for {what}")
    with service.turn:
        time.sleep(_PAUSE_SECONDS)
    retry = urllib3.Retry(
        2,
        read=False,
        status_forcelist=_BUSY,
        backoff_factor=3 * _PAUSE_SECONDS,
        raise_on_status=False,
        respect_retry_after_header=False,
    )
    try:
        with requests.Session() as session:
            session.mount(service.url(""), requests.adapters.HTTPAdapter(max_retries=retry))
            session.headers["User-Agent"] = "Markerscope"
            hooks = {"response": stay_on_host}
            with session.get(url, stream=True, timeout=TIMEOUT_SECONDS, hooks=hooks) as response:
                return _body(response, service, what, progress)
    except requests.Timeout, urllib3.exceptions.TimeoutError:
        problem = f"did not answer in {TIMEOUT_SECONDS} seconds. Try again later."
    except requests.RequestException:
        problem = "could not be reached: this computer may be offline."
    except urllib3.exceptions.HTTPError:
        problem = f"broke off while it sent {what}. Try again later."
    raise InputError(f"{service.name} {problem}")


def _body(response: Any, service: Service, what: str, progress: Progress) -> bytes:
    if response.status_code == 404:
        raise NotFound(f"{service.name} does not have {what}.")
    if response.status_code != 200:
        raise InputError(
            f"{service.name} refused to send {what} (HTTP {response.status_code}). Try again later."
        )
    size, began, body = response.raw.length_remaining or 0, time.monotonic(), io.BytesIO()
    # read1 returns whatever has arrived, so a trickle cannot outlast the limit on time.
    while chunk := response.raw.read1(_CHUNK, decode_content=True):
        body.write(chunk)
        limits.DOWNLOAD_BYTES.check(max(size, body.tell()), f"The download of {what}")
        limits.DOWNLOAD_SECONDS.check(int(time.monotonic() - began), f"The download of {what}")
        done = response.raw.tell() / size if size else 0.0
        progress(done, f"Downloading {what} ({body.tell() / 1e6:.0f} MB so far)")
    return body.getvalue()


def _cache_file(url: str) -> Path:
    home = os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache"
    return Path(home, "markerscope", f"{hashlib.sha256(url.encode()).hexdigest()[:32]}.download")


def _cached(url: str, is_sound: Callable[[bytes], object]) -> tuple[Download | None, float]:
    """The copy on disk and its age in seconds."""
    with suppress(OSError, RuntimeError):
        path = _cache_file(url)
        if is_sound(data := path.read_bytes()):
            written = path.stat().st_mtime
            return Download(data, date.fromtimestamp(written)), time.time() - written
    return None, 0.0


def _keep(url: str, data: bytes) -> None:
    """Add a file to the cache, and drop the oldest ones that it has no more room for."""
    room = limits.CACHE_BYTES.value
    if len(data) > room:
        return
    with suppress(OSError, RuntimeError):  # no writable home costs only another download
        path = _cache_file(url)
        path.parent.mkdir(parents=True, exist_ok=True)
        with NamedTemporaryFile(dir=path.parent, suffix=".download", delete=False) as file:
            file.write(data)
        Path(file.name).replace(path)
        for kept in sorted(path.parent.glob("*.download"), key=os.path.getmtime, reverse=True):
            room -= kept.stat().st_size
            if room < 0:
                kept.unlink()
