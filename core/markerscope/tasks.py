"""Repeated work: spread over joblib's workers, with progress that can cancel it."""

import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from typing import Any

import joblib

# Called with the share done and what is being done. It cancels the work by raising.
Progress = Callable[[float, str], None]

# Each thread holds its own working arrays, so more of them would cost memory for little gain.
_DEFAULT_THREADS = min(joblib.cpu_count(), 4)
_helpers = ThreadPoolExecutor(max(_DEFAULT_THREADS - 1, 1), "markerscope-part")
_CACHED_CELLS = 2**17

_analyses_running = 0
_algebra_limit, _algebra_lock = ExitStack(), threading.Lock()


def silent(done: float, step: str) -> None:
    """The progress of a caller who does not want any."""


def part_of(progress: Progress, start: float, end: float) -> Progress:
    """Progress for a stage that fills the share from `start` to `end` of the whole."""
    return lambda done, step: progress(start + done * (end - start), step)


def runs(count: int, width: int, cells: int = _CACHED_CELLS) -> list[slice]:
    """Cut `count` rows or columns of `width` cells each into runs that stay in the cache."""
    step = max(cells // max(width, 1), 1)
    return [slice(start, start + step) for start in range(0, count, step)]


def thread_count() -> int:
    """How many threads one piece of work may use: fewer where `joblib.parallel_config` says so."""
    _, configured = joblib.parallel.get_active_backend()
    return min(configured, _DEFAULT_THREADS) if configured and configured > 0 else _DEFAULT_THREADS


@contextmanager
def limited_threads(count: int) -> Iterator[None]:
    """Hold Markerscope, the linear algebra and Arrow to that many threads, process-wide."""
    import pyarrow

    before = pyarrow.cpu_count()
    pyarrow.set_cpu_count(count)
    try:
        with joblib.parallel_config(n_jobs=count), _native_pools().limit(limits=count):
            yield
    finally:
        pyarrow.set_cpu_count(before)


@contextmanager
def own_threads() -> Iterator[None]:
    """Hold the linear algebra to one thread until the last running analysis has ended.

    An analysis shares out its own work. BLAS's threads would spin beside it and double its time.
    """
    _count_analyses(+1)
    try:
        yield
    finally:
        _count_analyses(-1)


def _count_analyses(change: int) -> None:
    from threadpoolctl import OpenBLASController

    global _analyses_running
    with _algebra_lock:
        if not _analyses_running:
            limit = _native_pools().limit(limits=1, user_api="blas")
            _algebra_limit.callback(limit.restore_original_limits)
        _analyses_running += change
        if not _analyses_running:
            _algebra_limit.close()
        # The last to end may be another thread, whose change would otherwise be ignored.
        OpenBLASController.clear_controlling_thread()


def _native_pools() -> Any:
    import scipy.linalg  # noqa: F401  Only the libraries that are loaded can be limited.
    from threadpoolctl import get_cached_controller

    return get_cached_controller()


def run_tasks[Item, Outcome](
    task: Callable[[Item], Outcome],
    items: Sequence[Item],
    progress: Progress = silent,
    step: str = "",
) -> list[Outcome]:
    """Apply `task` to each item, in order, on threads or as `joblib.parallel_config` says.

    For a cluster, `task` must pickle. It takes any seed from its item, never from shared state,
    so that the outcome does not depend on the number of workers.
    """
    _, configured_jobs = joblib.parallel.get_active_backend()
    jobs = configured_jobs or max(min(_DEFAULT_THREADS, len(items)), 1)
    workers = joblib.Parallel(n_jobs=jobs, prefer="threads", return_as="generator")
    progress(0.0, step)
    outcomes = []
    for outcome in workers(joblib.delayed(task)(item) for item in items):
        outcomes.append(outcome)
        progress(len(outcomes) / len(items), step)
    return outcomes


def in_parts[Outcome](task: Callable[[int, int], Outcome]) -> list[Outcome]:
    """Call `task(part, parts)` for each part, on threads that may share arrays.

    This serves kernels that take less time than joblib needs to start. The caller does any part
    that no helper has begun, so it never waits in a queue.
    """
    parts = thread_count()
    offered = {part: _helpers.submit(task, part, parts) for part in range(1, parts)}
    first = task(0, parts)
    return [first, *(task(n, parts) if it.cancel() else it.result() for n, it in offered.items())]


def on_threads[Item, Outcome](
    task: Callable[[Item], Outcome], items: Sequence[Item]
) -> list[Outcome]:
    """Apply `task` to each item, in order. Each thread of `in_parts` takes the next when free."""
    waiting, outcomes = iter(enumerate(items)), {}

    def work(part: int, parts: int) -> None:
        try:
            for place, item in waiting:
                outcomes[place] = task(item)
        finally:
            deque(waiting, maxlen=0)  # after a failure, leave nothing for the others to start

    in_parts(work)
    return [outcomes[place] for place in range(len(items))]
