"""Sharded batch jobs and plain tasks for the Attacca workflow orchestrator."""

from ._approval import Approval
from ._client import Client, Redone, Upgraded
from ._context import Context
from ._errors import AttaccaError, Cancelled, RefusedError, RunError, TerminalError, UnavailableError
from ._job import TODAY, YESTERDAY, Job, Schedule, Upstream
from ._task import task
from ._worker import Worker

__all__ = [
    "TODAY",
    "YESTERDAY",
    "Approval",
    "AttaccaError",
    "Cancelled",
    "Client",
    "Context",
    "Job",
    "Redone",
    "RefusedError",
    "RunError",
    "Schedule",
    "TerminalError",
    "UnavailableError",
    "Upgraded",
    "Upstream",
    "Worker",
    "task",
]
