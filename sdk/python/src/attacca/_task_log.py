"""Sends a task's lines of log."""

import threading
from collections import deque

from ._api import segment
from ._errors import AttaccaError, RefusedError
from ._session import STOP_SECONDS, Session, background, logger

# A function that logs faster than lines can be sent must not use up memory.
_MAX_UNSENT = 1000


class TaskLog:
    """Holds the lines that the server does not have yet, and sends them in order from a thread of its own."""

    def __init__(self, session: Session, task_id: str) -> None:
        self._session = session
        self._path = f"/tasks/{segment(task_id)}/log"
        self._lock = threading.Lock()
        self._lines: deque[str] = deque()
        self._dropped = 0
        self._sender: threading.Thread | None = None

    def add(self, line: str) -> None:
        """Queue a line, or count it if too many wait."""
        with self._lock:
            if len(self._lines) < _MAX_UNSENT:
                self._lines.append(line)
            else:
                self._dropped += 1
            self._sender = self._sender or background(self._send_all)

    @property
    def sent(self) -> bool:
        """Whether no line is left."""
        return self._sender is None

    def flush(self) -> None:
        """Wait until no line is left."""
        if sender := self._sender:
            sender.join()

    def _next(self) -> str | None:
        with self._lock:
            if self._lines:
                return self._lines.popleft()
            dropped, self._dropped = self._dropped, 0
            if not dropped:
                self._sender = None
            return f"{dropped} lines were dropped, because they came too fast" if dropped else None

    def _send_all(self) -> None:
        failed = False
        while (line := self._next()) is not None:
            if failed or self._session.past_grace(STOP_SECONDS):  # the time that is left is the result's
                continue
            try:
                self._send(line)
            except AttaccaError as error:
                logger.warning("could not send to %s: %s", self._path, error)
                failed = True

    def _send(self, line: str) -> None:
        def post(text: str) -> None:
            self._session.persist(
                "send a task's log", lambda: self._session.api.once("POST", self._path, text, timeout=10), STOP_SECONDS
            )

        try:
            post(line)
        except RefusedError as error:
            if not error.for_content:
                raise
            post(f"a line was refused: {error}")
