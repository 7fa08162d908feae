import gzip
import os
from datetime import date

import numpy as np
import pytest

from markerscope import downloads
from markerscope.errors import InputError
from tests.knowledge.stand_in import ERROR_PAGE, cut_short, hang, redirect, stand_in, trickle

FILE = gzip.compress(b"!a file" + np.random.default_rng(0).bytes(1000))


def fetch(path="file", **options):
    is_sound = downloads.gzip_of(b"!")
    return downloads.fetch(downloads.GO, path, "the file", is_sound, "Do it by hand.", **options)


@pytest.fixture(autouse=True)
def _files(service):
    service.files |= dict.fromkeys(["/file", "/second", "/third"], FILE)


def test_a_file_is_fetched_once_with_progress(service):
    shares = []
    assert fetch(progress=lambda done, _: shares.append(done)) == (FILE, date.today())
    assert (shares[0], shares[-1]) == (0, 1)
    assert fetch().data == FILE
    assert service.requests == ["/file"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (403, "refused.*HTTP 403"),
        (503, "refused.*HTTP 503"),
        (404, "does not have the file"),
        (ERROR_PAGE, "error page"),
        (b"", "error page"),
        (gzip.compress(ERROR_PAGE, mtime=0), "error page"),
        (cut_short(FILE, announced=True), "broke off"),
        (cut_short(FILE, announced=False), "incomplete"),
        (hang, "did not answer"),
        (trickle, "MAX_DOWNLOAD_SECONDS"),
        (redirect("/file"), "could not be reached"),
    ],
)
def test_a_failure_is_explained_and_not_cached(service, monkeypatch, tmp_path, reply, message):
    monkeypatch.setattr(downloads, "TIMEOUT_SECONDS", 0.3 if reply is hang else 20)
    monkeypatch.setenv("MARKERSCOPE_MAX_DOWNLOAD_SECONDS", "0" if reply is trickle else "")
    service.files["/file"] = reply
    with pytest.raises(InputError, match=f"{message}.*by hand"):
        fetch()
    assert list(tmp_path.iterdir()) == []


def test_a_busy_service_is_asked_again(service):
    replies = iter([(b"", 429), (FILE, 200)])
    service.files["/file"] = lambda handler: handler.answer(*next(replies))
    assert fetch().data == FILE


def test_a_redirect_is_followed_on_the_same_host_only(service):
    service.files["/moved"] = redirect("/file")
    assert fetch("moved").data == FILE
    with stand_in({"/file": FILE}) as other:
        service.files["/away"] = redirect(f"{other.url}/file")
        with pytest.raises(InputError, match="another host"):
            fetch("away")
        assert other.requests == []


@pytest.mark.parametrize("length", [len(FILE), None])
def test_a_file_past_the_limit_is_refused(service, monkeypatch, length):
    monkeypatch.setenv("MARKERSCOPE_MAX_DOWNLOAD_BYTES", "500")
    service.files["/file"] = lambda handler: handler.answer(FILE, **{"Content-Length": length})
    with pytest.raises(InputError, match="limit here is 500"):
        fetch()


def test_the_host_can_turn_downloads_off(service, monkeypatch):
    monkeypatch.setenv("MARKERSCOPE_DOWNLOADS", "0")
    with pytest.raises(InputError, match="turned off"):
        fetch()
    assert service.requests == []


def test_progress_can_cancel(tmp_path):
    def cancel(done, step):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        fetch(progress=cancel)
    assert list(tmp_path.iterdir()) == []


def test_an_old_copy_is_renewed_or_else_used_with_its_date(service, tmp_path):
    fetch()
    os.utime(*tmp_path.glob("markerscope/*"), (1_577_880_000, 1_577_880_000))
    service.files["/file"] = 503
    assert fetch().fetched.year == 2020
    service.files["/file"] = FILE
    assert fetch().fetched == date.today()


def test_a_damaged_copy_is_fetched_again(service, tmp_path):
    fetch()
    next(tmp_path.glob("markerscope/*")).write_bytes(FILE[:-9])
    assert fetch().data == FILE


def test_the_cache_drops_its_oldest_files(service, monkeypatch, tmp_path):
    monkeypatch.setenv("MARKERSCOPE_MAX_CACHE_BYTES", str(2 * len(FILE)))
    fetch()
    oldest = next(tmp_path.glob("markerscope/*"))
    os.utime(oldest, (0, oldest.stat().st_mtime - 60))
    fetch("second"), fetch("third")
    assert not oldest.exists()
    assert len(list(tmp_path.glob("markerscope/*"))) == 2


def test_no_cache_is_needed(tmp_path):
    (tmp_path / "markerscope").touch()
    assert fetch().data == FILE
