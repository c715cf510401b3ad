"""What the parts of a running worker share."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from ._api import Api
from ._errors import UnavailableError

logger = logging.getLogger("attacca")

STOP_SECONDS = 5.0
"""How long a function has to end once it is told to, before its process is killed."""
REPORT_SECONDS = 10.0
"""How long a stopping worker goes on trying to reach the server after that."""


def background(target: Callable[..., None], *arguments: Any) -> threading.Thread:
    """Start a thread that does not keep the program from ending."""
    thread = threading.Thread(target=target, args=arguments, daemon=True, name="attacca")
    thread.start()
    return thread


@dataclass
class Session:
    """One run of a worker."""

    api: Api
    worker_id: str
    stopping: threading.Event = field(default_factory=threading.Event)
    grace_ends: float = float("inf")
    """By `time.monotonic`."""

    def past_grace(self, by: float = 0) -> bool:
        """Say whether the worker is stopping, and its grace has been over for some seconds."""
        return time.monotonic() >= self.grace_ends + by

    def persist(self, what: str, call: Callable[[], Any], after_grace: float = STOP_SECONDS + REPORT_SECONDS) -> None:
        """Make a call until the server is available, or the grace has been over for some seconds."""
        while True:
            try:
                call()
                return
            except UnavailableError as error:
                if self.past_grace(after_grace):
                    raise
                logger.warning("still trying to %s: %s", what, error)
            time.sleep(1)
