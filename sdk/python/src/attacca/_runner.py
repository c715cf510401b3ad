"""Runs functions, one at a time, apart from the worker's own threads.

A runner is a process by default. So a function that holds the GIL delays no heartbeat and no other function, and one
that crashes or does not stop can be ended. The worker sends a task, and perhaps None to stop it. The runner sends
checkpoints and lines of log, and then an Outcome.
"""

import contextlib
import multiprocessing
import os
import signal
import sys
import threading
import traceback
from collections.abc import Sequence
from multiprocessing.connection import Connection
from typing import Any, NamedTuple

from opentelemetry import context as trace_context

from ._api import Api, propagator
from ._context import Context, Link
from ._errors import Cancelled, TerminalError
from ._functions import Function, Work, functions
from ._json import encode

# A fork would copy locks that other threads hold.
_processes = multiprocessing.get_context("spawn")

_MAX_LINE = 16 << 10
_MAX_REASON = 16 << 10
_EXIT_SECONDS = 2.0


class Outcome(NamedTuple):
    """How a function has ended."""

    status: str
    output: bytes = b"{}"
    reason: str = ""


class Ready:
    """A runner's first message: it has loaded the functions."""


class Runner:
    """The worker's end of a runner."""

    def __init__(self, works: Sequence[Work], api: Api, in_process: bool) -> None:
        self.pipe, theirs = _processes.Pipe()
        self._process = None
        if in_process:
            # It is no daemon, since a daemon may not start processes of its own.
            self._process = _processes.Process(target=_serve_in_process, args=(works, api, theirs), name="attacca")
            with theirs:
                self._process.start()
        else:
            threading.Thread(target=_serve, args=(works, api, theirs), name="attacca", daemon=True).start()

    @property
    def killable(self) -> bool:
        """Whether `abort` ends a function that is running."""
        return self._process is not None

    @property
    def alive(self) -> bool:
        """False if its process has died."""
        return self._process is None or self._process.is_alive()

    def close(self, patience: float = _EXIT_SECONDS) -> int | None:
        """End the runner, by force after some seconds, and return its exit code."""
        self.pipe.close()
        if self._process is None:
            return None
        self._process.join(patience)
        self._process.kill()
        self._process.join()
        return self._process.exitcode

    def abort(self, patience: float) -> int | None:
        """Close a runner whose function has not returned, and end the programs that the function has started."""
        code = self.close(patience)
        if self._process and self._process.pid:
            _kill_group(self._process.pid)
        return code


def _kill_group(leader: int) -> None:
    if sys.platform != "win32":
        with contextlib.suppress(OSError):  # usually none is left
            os.killpg(leader, signal.SIGKILL)


def _serve_in_process(works: Sequence[Work], api: Api, pipe: Connection) -> None:
    # A terminal or a service manager signals all of a worker's processes, and the worker decides what follows.
    # The processes that a function starts must still end on SIGTERM, which SIG_IGN would prevent.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    if sys.platform != "win32":
        os.register_at_fork(after_in_child=lambda: signal.signal(signal.SIGTERM, signal.SIG_DFL))
        os.setsid()
    threading.Thread(target=_exit_with_worker, daemon=True).start()
    _serve(works, api, pipe)


def _exit_with_worker() -> None:
    if worker := multiprocessing.parent_process():
        worker.join()
        _kill_group(os.getpid())
        os._exit(1)


def _serve(works: Sequence[Work], api: Api, pipe: Connection) -> None:
    with pipe:
        by_type = functions(works, api)
        with contextlib.suppress(EOFError, OSError):  # the worker has closed the pipe
            pipe.send(Ready())
            while True:
                if task := pipe.recv():  # or else it is a stop that came too late
                    link = _PipeLink(pipe, api)
                    link.end(_do(by_type[task["taskType"]], task, link))


def _do(function: Function, task: dict[str, Any], link: Link) -> Outcome:
    carrier = {key: task[key] for key in ("traceparent", "tracestate") if task.get(key)}
    trace = trace_context.attach(propagator.extract(carrier))
    try:
        return Outcome("COMPLETED", _output(function(Context._of(task, link))))
    except TerminalError as error:
        return Outcome("FAILED_WITH_TERMINAL_ERROR", reason=_shorten(str(error), _MAX_REASON))
    except BaseException as error:  # sys.exit too fails only the attempt
        if not isinstance(error, Cancelled):
            link.log(traceback.format_exc())
        reason = "".join(traceback.format_exception_only(error)).strip()
        return Outcome("FAILED", reason=_shorten(reason, _MAX_REASON))
    finally:
        trace_context.detach(trace)


def _output(value: Any) -> bytes:
    try:
        encoded = encode({} if value is None else value)
    except (TypeError, ValueError, RecursionError) as error:
        raise TerminalError(f"write the output: {error}") from None
    return encoded if encoded.startswith(b"{") else b'{"result":%s}' % encoded


def _shorten(text: str, limit: int) -> str:
    return (text if len(text) <= limit else text[:limit] + "…").encode(errors="replace").decode()


class _PipeLink(Link):
    """Links one task's function, and any thread that it starts, to the worker."""

    def __init__(self, pipe: Connection, api: Api) -> None:
        self.api = api
        self._pipe = pipe
        self._lock = threading.Lock()
        self._ended = False
        self._stopped = False

    def _send(self, message: bytes | str) -> None:
        with self._lock:
            if not self._ended:  # or it would pass for the next task's
                self._pipe.send(message)

    def save(self, checkpoint: bytes) -> None:
        self._send(checkpoint)

    def log(self, line: str) -> None:
        self._send(_shorten(line, _MAX_LINE))

    def await_stop(self, seconds: float) -> bool:
        # While a function runs, only a stop can come. It is left in the pipe, for each thread to see.
        if not self._stopped and self._pipe.poll(seconds):
            self._stopped = True
        return self._stopped

    def end(self, outcome: Outcome) -> None:
        with self._lock:
            self._ended = True
            self._stopped = True
            self._pipe.send(outcome)
