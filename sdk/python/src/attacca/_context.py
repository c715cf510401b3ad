"""What a function knows of its task."""

import json
import logging
import time
from functools import cached_property
from typing import Any, BinaryIO

from . import _files
from ._api import Api, segment
from ._errors import Cancelled, TerminalError
from ._json import encode

_MAX_CHECKPOINT_BYTES = 256 << 10


class Link:
    """A function's way to its worker. This one leads nowhere, as suits a unit test."""

    api: Api | None = None

    def save(self, checkpoint: bytes) -> None:
        """Pass on a checkpoint."""

    def log(self, line: str) -> None:
        """Pass on a line of log."""

    def await_stop(self, seconds: float) -> bool:
        """Wait for up to some time, and say whether the function is to stop."""
        time.sleep(seconds)
        return False


class _ToLink(logging.Handler):
    def __init__(self, link: Link) -> None:
        super().__init__()
        self._link = link
        self.setFormatter(logging.Formatter("%(levelname)s %(message)s"))

    def emit(self, record: logging.LogRecord) -> None:
        try:
            self._link.log(self.format(record))
        except Exception:
            self.handleError(record)


class Context:
    """The first argument of every function. A unit test can make one, with the results of upstream jobs by name."""

    def __init__(self, param: Any = None, partition: str = "", upstream: dict[str, Any] | None = None) -> None:
        self.param: Any = param
        """The parameter of the job's run."""
        self.partition = partition
        """The slice of data that the run is about, such as "2027-01-31", or ""."""
        self.task: dict[str, Any] = {}
        """The whole task, as the server has sent it."""
        self._results = {(name, 0): result for name, result in (upstream or {}).items()}
        self._checkpoint: bytes | None = None
        self._link = Link()

    @classmethod
    def _of(cls, task: dict[str, Any], link: Link) -> "Context":
        ctx = cls((task.get("inputData") or {}).get("param"), task.get("partition") or "")
        ctx.task, ctx._link = task, link
        if task.get("checkpoint") is not None:
            ctx._checkpoint = encode(task["checkpoint"])
        return ctx

    @property
    def input(self) -> dict[str, Any]:
        """The task's input."""
        return self.task.get("inputData") or {}

    @property
    def idempotency_key(self) -> str:
        """The same for each attempt. Delivery is at least once, so pass it to whatever must not happen twice."""
        return self.task.get("idempotencyKey") or ""

    def runtime_metadata(self, name: str) -> str:
        """Return the secret or environment value of a name that the task's definition lists under `runtimeMetadata`."""
        values: dict[str, str] = self.task.get("runtimeMetadata") or {}
        if name not in values:
            raise LookupError(
                f'the task has no runtimeMetadata "{name}": '
                "list the name in its task definition, and store a secret or an environment value under it"
            )
        return values[name]

    @cached_property
    def log(self) -> logging.Logger:
        """A logger whose lines go to the task's log on the server."""
        logger = logging.Logger("attacca.task", logging.INFO)  # noqa: LOG001 - a registered one would never be freed
        logger.addHandler(_ToLink(self._link))
        return logger

    @property
    def cancelled(self) -> bool:
        """Whether the task is no longer this worker's, or the worker's grace has passed."""
        return self._link.await_stop(0)

    def sleep(self, seconds: float) -> None:
        """Wait, and raise `Cancelled` as soon as the task is."""
        if self._link.await_stop(seconds):
            raise Cancelled

    def checkpoint(self, progress: Any) -> None:
        """Note up to 256 KB for the task's next attempt, without waiting. Raise `Cancelled` if the task is."""
        encoded = encode(progress)
        if len(encoded) > _MAX_CHECKPOINT_BYTES:
            raise ValueError(f"the checkpoint holds {len(encoded)} bytes, and the limit is {_MAX_CHECKPOINT_BYTES}")
        self._checkpoint = encoded
        self._link.save(encoded)
        self.sleep(0)

    def restore(self, default: Any = None) -> Any:
        """Return the task's last checkpoint, or the default if it has none."""
        return default if self._checkpoint is None else json.loads(self._checkpoint)

    def write_file(self, content: _files.Content, name: str = "", content_type: str = "application/octet-stream") -> str:
        """Store bytes, the rest of a binary file, or chunks as they are made, as a file of the run. Return its handle."""
        return _files.write(self._server(), self.task["workflowInstanceId"], self.task["taskId"], content, name, content_type)

    def open_file(self, handle: str) -> BinaryIO:
        """Read a file of the run, a relative or an upstream run, as a stream. Its end raises if the content has changed."""
        return _files.read(self._server(), self.task["workflowInstanceId"], handle)

    def _server(self) -> Api:
        if self._link.api is None:
            raise RuntimeError("files need a task that a worker has claimed")
        return self._link.api

    def upstream(self, name: str, offset_days: int = 0) -> Any:
        """Return the result of the upstream run that this run has waited for, or its output if it is no job's."""
        key = name, offset_days
        for awaited in self.input.get("upstream") or ():
            if key not in self._results and self._link.api and key == (awaited["name"], awaited["offsetDays"]):
                path = "/tasks/" + segment(awaited["taskId"])
                output = self._link.api.call("GET", path, query={"for": self.task["taskId"]})["outputData"]["output"]
                self._results[key] = output.get("result", output)
        if key not in self._results:
            raise TerminalError(
                f"this run has not waited for {name} with an offset of {offset_days} days: "
                "it is not upstream, or was not when the run began"
            )
        return self._results[key]
