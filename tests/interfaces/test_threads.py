import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pyarrow
import pytest
from threadpoolctl import threadpool_info

import markerscope as ms
from markerscope.tasks import in_parts, limited_threads, on_threads, own_threads, run_tasks


def algebra_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


def test_one_job_means_one_thread():
    before = pyarrow.cpu_count()
    with limited_threads(1):
        nested = run_tasks(lambda _: in_parts(lambda *_: threading.get_ident()), range(4))
        assert nested == [[threading.get_ident()]] * 4
        assert {pool["num_threads"] for pool in threadpool_info()} == {pyarrow.cpu_count()} == {1}
    assert pyarrow.cpu_count() == before


def test_an_analysis_holds_the_linear_algebra_to_one_thread_and_gives_them_back():
    values, seen = np.random.default_rng(0).normal(size=(12, 30)), set()
    with limited_threads(2):
        ms.select_markers(values, [0, 1] * 6, progress=lambda *_: seen.update(algebra_threads()))
        with pytest.raises(ms.InputError):
            ms.select_markers(values, [0] * 12)
        assert (seen, algebra_threads()) == ({1}, {2})


def test_the_threads_come_back_when_the_last_of_overlapping_analyses_ends():
    with limited_threads(2), ThreadPoolExecutor(1) as other:
        first, second = own_threads(), own_threads()
        first.__enter__()
        other.submit(second.__enter__).result()
        first.__exit__(None, None, None)
        meanwhile = algebra_threads()
        other.submit(second.__exit__, None, None, None).result()
        assert (meanwhile, algebra_threads()) == ({1}, {2})


def test_work_on_threads_keeps_its_order_and_its_errors():
    assert on_threads(lambda n: np.ones(10_000 * (n % 7)).sum(), range(200)) == [
        10_000 * (n % 7) for n in range(200)
    ]
    with pytest.raises(ZeroDivisionError):
        on_threads(lambda n: 1 / (n - 150), range(200))
