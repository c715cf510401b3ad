"""Claims tasks and reports results, many in one request."""

import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ._errors import AttaccaError
from ._json import splice
from ._session import Session, background, logger

_POLL_SECONDS = 1.0
# It bounds how long a server that has fallen silent keeps the slots that it was offered.
_TIMEOUT_SECONDS = 30.0
_MAX_RESULTS = 1000
_MAX_BYTES = 200 << 10
_SENDERS = 2


@dataclass
class _Report:
    result: bytes
    taken: bool = False
    answered: threading.Event = field(default_factory=threading.Event)


class Exchange:
    """Counts the slots. Each is free, or held by one function or by one request that may fill it."""

    def __init__(
        self,
        session: Session,
        queues: dict[str, Any],
        slots: int,
        begin: Callable[[dict[str, Any]], None],
        recovered: Callable[[], None],
    ) -> None:
        self._session = session
        self._queues = queues
        self._begin = begin
        self._recovered = recovered
        self._lock = threading.Lock()
        self._free = slots
        self._freed = threading.Condition(self._lock)
        self._reports: deque[_Report] = deque()
        self._senders = 0

    def free(self, slots: int) -> None:
        """Give back slots."""
        if slots:
            with self._lock:
                self._free += slots
                self._freed.notify()

    def _take_free(self, wait: float = 0) -> int:
        with self._lock:
            self._freed.wait_for(lambda: self._free, wait)
            slots, self._free = self._free, 0
        return slots

    def poll(self) -> None:
        """Offer the slots that no result has taken along, until the worker is told to stop."""
        failing, stopping = False, self._session.stopping
        while not stopping.is_set():
            slots = self._take_free(wait=0.1)
            if not slots or stopping.is_set():
                continue
            began, reply, failure = time.monotonic(), {}, ""
            try:
                reply = self._send([], slots)
                failure = "; ".join(error["message"] for error in (reply.get("refusedTypes") or {}).values())
            except AttaccaError as error:
                failure = str(error)
            if failure and not failing:
                logger.warning("polls are failing: %s", failure)
            elif failing and not failure:
                logger.info("polls succeed again")
                self._recovered()
            failing = bool(failure)
            if not reply.get("tasks"):
                stopping.wait(began + _POLL_SECONDS - time.monotonic())

    def report(self, result: bytes) -> bool:
        """Send a result with its slot, so that what follows it can come in the reply. Say whether it was taken."""
        if len(result) > _MAX_BYTES:
            self.free(1)
            return False
        report = _Report(result)
        with self._lock:
            self._reports.append(report)
            sends = self._senders < _SENDERS
            self._senders += sends
        if sends:
            background(self._send_reports)
        report.answered.wait()
        return report.taken

    def _next_batch(self) -> list[_Report]:
        batch: list[_Report] = []
        room = _MAX_BYTES
        with self._lock:
            while self._reports and len(batch) < _MAX_RESULTS and len(self._reports[0].result) <= room:
                batch.append(self._reports.popleft())
                room -= len(batch[-1].result)
            self._senders -= not batch
        return batch

    def _send_reports(self) -> None:
        while batch := self._next_batch():
            slots = len(batch) + self._take_free()
            try:
                reply = self._send([report.result for report in batch], 0 if self._session.stopping.is_set() else slots)
                for report, receipt in zip(batch, reply.get("results") or (), strict=False):
                    report.taken = not receipt.get("error")
            except AttaccaError:
                pass  # each result then goes alone, which tells whose fault it is
            for report in batch:
                report.answered.set()

    def _send(self, results: list[bytes], slots: int) -> dict[str, Any]:
        """Fill the slots with tasks, and free the rest."""
        request = {"workerId": self._session.worker_id, "slots": slots, "waitMillis": int(_POLL_SECONDS * 1000)}
        body = splice(request | self._queues if slots else request, "results", b"[%s]" % b",".join(results))
        try:
            reply = self._session.api.once("POST", "/tasks/exchange", body, timeout=_TIMEOUT_SECONDS)
            if not isinstance(reply, dict):
                raise AttaccaError("the reply to an exchange is not an Attacca server's")
            for task in reply.get("tasks") or ():
                self._begin(task)
                slots -= 1
            return reply
        finally:
            self.free(slots)
