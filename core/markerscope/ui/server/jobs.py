"""Long work, on a bounded pool that all visitors share, so that it outlives a click."""

import logging
import os
import threading
import traceback
import weakref
from collections.abc import Callable
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait

from markerscope.errors import InputError
from markerscope.tasks import Progress
from markerscope.ui.server.memory import return_free_memory

CANCELLED = "You cancelled this analysis."

_WORKERS = int(os.environ.get("MARKERSCOPE_JOBS", "2"))
_LONGEST_QUEUE = 50

_pool = ThreadPoolExecutor(_WORKERS, thread_name_prefix="markerscope-job")
_queue: list[Status] = []
_queue_lock = threading.Lock()


class Status:
    """What a worker and a page tell each other."""

    def __init__(self) -> None:
        self.done = 0.0
        self.step = ""
        self.cancelled = False

    def report(self, done: float, step: str) -> None:
        # The main thread ends at Ctrl-C, and the process would then wait for this job.
        if self.cancelled or not threading.main_thread().is_alive():
            raise CancelledError
        self.done, self.step = done, step

    def cancel(self) -> None:
        self.cancelled = True
        self.leave_queue()

    def leave_queue(self) -> None:
        with _queue_lock:
            if self in _queue:
                _queue.remove(self)

    @property
    def place_in_queue(self) -> int:
        """1 for the next job to start, 0 once started."""
        with _queue_lock:
            return _queue.index(self) + 1 if self in _queue else 0


class Job[Result]:
    """Work that runs for as long as somebody holds this object: dropping it cancels the work."""

    def __init__(self, work: Callable[[Progress], Result]) -> None:
        self.status = Status()
        with _queue_lock:
            if len(_queue) >= _LONGEST_QUEUE:
                raise InputError("The server is too busy to take this on. Try again in a minute.")
            _queue.append(self.status)
        self._future: Future[Result | str] = _pool.submit(_run, work, self.status)
        weakref.finalize(self, self.status.cancel)

    def finished(self, within: float = 0) -> bool:
        return bool(wait([self._future], within).done)

    def outcome(self) -> Result | str:
        """The result, or a message that says why there is none."""
        return self._future.result()


def _run[Result](work: Callable[[Progress], Result], status: Status) -> Result | str:
    status.leave_queue()
    try:
        status.report(0, "Starting")
        return work(status.report)
    except InputError as error:
        return str(error)
    except CancelledError:
        return CANCELLED
    except MemoryError:
        return "This server ran out of memory. Run Markerscope on your own computer for this study."
    except Exception as error:
        # The exception's own text could quote a visitor's data, so only its place is logged.
        place = "".join(traceback.format_tb(error.__traceback__))
        logging.getLogger(__name__).error("%s in a job:\n%s", type(error).__name__, place)
        return f"Markerscope failed here ({type(error).__name__}). The fault is not in your data."
    finally:
        return_free_memory()
