"""A worker's life: it registers, works and stops."""

import os
import secrets
import signal
import socket
import threading
import time
from collections import Counter
from typing import Any

from ._attempt import Attempt
from ._client import Client
from ._errors import AttaccaError, RefusedError, UnavailableError
from ._exchange import Exchange
from ._functions import Work, is_job, task_types
from ._job import describe, misspellings
from ._runners import Runners
from ._session import REPORT_SECONDS, STOP_SECONDS, Session, background, logger
from ._task import describe_task

_RECHECK_SECONDS = 30.0


class Worker:
    """Does jobs and plain tasks. Call `run` once, or work in the background for the length of a `with` block.

    Args:
        client: The server.
        works: Jobs, as classes or objects, and functions that are marked with `task`.
        concurrency: How many tasks run at once. The default is the number of CPUs.
        grace: The seconds that running tasks get to finish when the worker stops.
        processes: Whether each function runs in a process of its own, or else in a thread.
        worker_id: It must differ between workers. The default is the host's name and a random suffix.
        domain: The domain to take tasks from.
    """

    def __init__(
        self,
        client: Client,
        *works: Work,
        concurrency: int | None = None,
        grace: float = 10,
        processes: bool = True,
        worker_id: str | None = None,
        domain: str | None = None,
    ) -> None:
        types = Counter(name for work in works for name in task_types(work))
        if not types:
            raise ValueError("the worker has no job and no task")
        if twice := [name for name, count in types.items() if count > 1]:
            raise ValueError(f"the task type {twice[0]} has two functions")
        if concurrency is not None and concurrency < 1:
            raise ValueError("a worker's concurrency must be at least 1")
        self._jobs = [describe(work) for work in works if is_job(work)]
        self._plain_tasks = [describe_task(work) for work in works if not is_job(work)]
        for work in filter(is_job, works):
            for written, meant in misspellings(work):
                logger.warning("the attribute %s of the job %s is no setting: did you mean %s?", written, work.name, meant)
        self._grace = grace
        self._session = Session(client._api, worker_id or f"{socket.gethostname()}-{secrets.token_hex(4)}")
        self._runners = Runners(works, client._api, processes)
        self._recheck = threading.Event()
        queues = {"taskTypes": sorted(types), "domain": domain}
        slots = concurrency or os.cpu_count() or 1
        self._exchange = Exchange(self._session, queues, slots, self._begin, self._recheck.set)
        self._busy = 0
        self._idle = threading.Condition()
        self._started = threading.Event()
        self._thread = threading.Thread(target=self._live, name="attacca")
        self._failure: Exception | None = None

    def run(self) -> None:
        """Work until `stop` is called, which SIGTERM and Ctrl-C do if this is the main thread.

        It waits for a server that is not up yet, and raises an error if the server refuses a job or the key.
        """
        signals = (signal.SIGINT, signal.SIGTERM) if threading.current_thread() is threading.main_thread() else ()
        before = {number: signal.signal(number, lambda *_: self.stop()) for number in signals}
        try:
            self._thread.start()
            self._join()
        finally:
            for number, handler in before.items():
                signal.signal(number, handler)

    def stop(self) -> None:
        """Claim nothing more. After the grace, tasks are handed back with their checkpoints, using up no retry."""
        self._session.grace_ends = min(self._session.grace_ends, time.monotonic() + self._grace)
        self._session.stopping.set()
        self._recheck.set()

    def __enter__(self) -> "Worker":
        self._thread.start()
        try:
            self._started.wait()
        except BaseException:
            self.stop()
            raise
        if self._failure:
            self._join()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        self._join()

    def _join(self) -> None:
        while self._thread.is_alive():
            self._thread.join(0.2)  # a signal that another thread has caught does not end the wait
        if self._failure:
            raise self._failure

    def _live(self) -> None:
        try:
            self._runners.check()
            self._register_first()
            self._started.set()
            self._spawn(self._exchange.poll)
            background(self._keep_definitions)
            self._session.stopping.wait()
            with self._idle:
                self._idle.wait_for(lambda: not self._busy, self._grace + STOP_SECONDS + REPORT_SECONDS)
        except Exception as error:
            if not self._session.stopping.is_set():
                self._failure = error
        finally:
            self._runners.close()
            self._started.set()

    def _begin(self, task: dict[str, Any]) -> None:
        self._spawn(Attempt(self._session, self._exchange, task).run, self._runners)

    def _spawn(self, target: Any, *arguments: Any) -> None:
        """Start a thread that a stopping worker waits for."""

        def counted() -> None:
            try:
                target(*arguments)
            finally:
                with self._idle:
                    self._busy -= 1
                    self._idle.notify()

        with self._idle:
            self._busy += 1
        background(counted)

    def _register_first(self) -> None:
        while not self._session.stopping.is_set():
            try:
                if forbidden := self._register():
                    logger.warning("the server lacks definitions that this key may not register: %s", forbidden)
                return
            except UnavailableError as error:
                logger.warning("still trying to register definitions: %s", error)
                self._session.stopping.wait(1)

    def _keep_definitions(self) -> None:
        while True:
            self._recheck.wait(_RECHECK_SECONDS)
            self._recheck.clear()
            if self._session.stopping.is_set():
                return
            try:
                self._register()
            except AttaccaError as error:
                logger.warning("could not check the definitions: %s", error)

    def _register(self) -> RefusedError | None:
        """Go on past what the key may not do, since the server must hear of every job that has a worker."""
        forbidden = None
        requests: list[tuple[str, Any]] = [("/jobs", job) for job in self._jobs]
        if self._plain_tasks:
            requests.append(("/jobs/tasks", self._plain_tasks))
        for path, body in requests:
            try:
                reply = self._session.api.once("POST", path, body, timeout=30)
                if isinstance(reply, dict):
                    if not reply["current"]:
                        logger.warning("the server has a later description of the job %s", body["name"])
                    for warning in reply.get("warnings") or ():
                        logger.warning("the job %s may have a mistake: %s", body["name"], warning)
            except RefusedError as error:
                if error.status != 403:
                    what = f"the job {body['name']}" if path == "/jobs" else "the tasks"
                    raise RefusedError(f"register {what}: {error}", error.status, error.foreign) from None
                forbidden = error
        return forbidden
