"""Keeps a task this worker's, and stores its checkpoints."""

import threading
import time
from typing import Any

from ._api import segment
from ._errors import AttaccaError, RefusedError
from ._json import splice
from ._session import Session, logger

# It bounds how late a function with a long lease learns that its task was cancelled.
_MAX_INTERVAL_SECONDS = 5.0
_CHECKPOINT_SECONDS = 1.0


class Lease:
    """The heartbeats of one attempt."""

    def __init__(self, session: Session, task: dict[str, Any]) -> None:
        self.revoked = False
        self.checkpoint: bytes | None = None
        self.ended = threading.Event()
        self._session = session
        self._path = f"/tasks/{segment(task['taskId'])}/heartbeat"
        self._interval = min(task.get("responseTimeoutSeconds", 0) / 4 or _MAX_INTERVAL_SECONDS, _MAX_INTERVAL_SECONDS)
        self._stored: bytes | None = None
        # It keeps heartbeats in order, so that an older checkpoint never replaces a newer one.
        self._lock = threading.Lock()

    @property
    def unsaved(self) -> bool:
        """Whether the server lacks the last checkpoint."""
        return self.checkpoint is not self._stored

    def keep(self) -> None:
        """Send heartbeats until `ended` is set."""
        renewed = time.monotonic()
        while not self.ended.wait(min(self._interval, _CHECKPOINT_SECONDS)) and not self.revoked:
            began = time.monotonic()
            if self.unsaved or began - renewed >= self._interval:
                try:
                    self.heartbeat()
                    renewed = began
                except AttaccaError as error:
                    logger.warning("could not send to %s: %s", self._path, error)

    def heartbeat(self) -> None:
        """Renew the lease, and store the last checkpoint."""
        with self._lock:
            checkpoint = self.checkpoint
            try:
                self._send(None if checkpoint is self._stored else checkpoint)
            except RefusedError as error:
                if checkpoint is self._stored or not error.for_content:
                    raise
                logger.warning("a checkpoint was refused, and is dropped: %s", error)  # or it would cost the lease
                self._send(None)
            self._stored = checkpoint

    def is_cancelled(self) -> bool:
        """Ask the server whether the task is CANCELED just now."""
        return self._send(None) == "CANCELED"

    def _send(self, checkpoint: bytes | None) -> str:
        """Send one heartbeat, and return the task's status if the reply has it."""
        body = {"workerId": self._session.worker_id}
        try:
            reply = self._session.api.once(
                "POST", self._path, splice(body, "checkpoint", checkpoint) if checkpoint else body, timeout=10
            )
        except RefusedError as error:
            if error.status != 404 or error.foreign:  # a proxy that has lost its route says 404 too
                raise
            reply = {"continue": False}
        if not isinstance(reply, dict):
            return ""
        if not reply.get("continue"):
            self.revoked = True
        return str(reply.get("status", ""))
