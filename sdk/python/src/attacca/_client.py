"""The calls that a job's author needs."""

import datetime
import os
import time
import uuid
from dataclasses import dataclass
from typing import Any, BinaryIO

from . import _files
from ._api import Api, api_root, refusal, segment
from ._approval import Approval, approval_in
from ._errors import RunError, UnavailableError
from ._job import JobLike, describe

_AWAIT_SECONDS = 5.0

Partition = str | datetime.date


@dataclass(frozen=True)
class Redone:
    """A run that a redo has replaced. `run_id` is the new run's: None in a dry run, or while its start waits for room."""

    name: str
    partition: str
    replaces: str
    run_id: str | None


@dataclass(frozen=True)
class Upgraded:
    """A run's move between two versions. `passed` names the new tasks that do not run, because the run is past their place."""

    from_version: int
    to_version: int
    passed: list[str]


class Client:
    """Calls one server. It is safe to share among threads.

    The server defaults to ATTACCA_SERVER, and the key to ATTACCA_KEY. The namespace defaults to the one in the address,
    as in http://HOST/ns/NAME, or else to ATTACCA_NAMESPACE.
    """

    def __init__(self, server: str | None = None, *, key: str | None = None, namespace: str | None = None) -> None:
        server = server or os.environ.get("ATTACCA_SERVER")
        if not server:
            raise ValueError("give the server's address, or set ATTACCA_SERVER")
        key = os.environ.get("ATTACCA_KEY", "") if key is None else key

        self._api = Api(api_root(server, namespace), key.strip())

    def write_file(
        self, run_id: str, content: _files.Content, name: str = "", content_type: str = "application/octet-stream"
    ) -> str:
        """Store a file of a run, as `Context.write_file` does."""
        return _files.write(self._api, run_id, "", content, name, content_type)

    def open_file(self, run_id: str, handle: str) -> BinaryIO:
        """Read a file that a run may read, as `Context.open_file` does."""
        return _files.read(self._api, run_id, handle)

    def deploy(self, job: JobLike) -> int:
        """Make this description of a job the current one, even if it is an earlier one, and return its version."""
        return int(self._api.call("POST", "/jobs", describe(job), query={"intent": "deploy"})["version"])

    def start(self, job: JobLike | str, param: Any = None, *, partition: Partition | None = None) -> str:
        """Start a run and return its id. A job that is given by more than its name is registered first."""
        request = {
            "name": _name(job),
            "input": {"param": param},
            "partition": partition,
            # So the request starts one run, however often it is sent. The time keeps the server's index in order.
            "idempotencyKey": f"{time.time_ns():x}-{uuid.uuid4().hex}",
            "idempotencyStrategy": "RETURN_EXISTING",
        }
        if not isinstance(job, str):
            request["version"] = self._api.call("POST", "/jobs", describe(job), query={"intent": "start"})["version"]
        return str(self._api.call("POST", "/workflow", request))

    def wait(self, run_id: str, *, timeout: float | None = None) -> Any:
        """Wait for a run's result, through any outage.

        A run that has not completed raises `RunError`. After the timeout `TimeoutError` is raised, and the run goes on.
        """
        deadline = time.monotonic() + (float("inf") if timeout is None else timeout)
        while True:
            began = time.monotonic()
            end = self._await(run_id, min(max(deadline - began, 0), _AWAIT_SECONDS))
            if end:
                break
            if time.monotonic() >= deadline:
                raise TimeoutError(f"run {run_id} has not ended after {timeout} s")
            time.sleep(max(began + 0.2 - time.monotonic(), 0))  # the server is away, or is stopping
        if end["status"] != "COMPLETED":
            raise RunError(run_id, end["status"], end.get("reasonForIncompletion") or "")
        output = end.get("output") or {}
        return output.get("result", output)

    def _await(self, run_id: str, seconds: float) -> dict[str, Any] | None:
        request = {"workflowIds": [run_id], "waitMillis": int(seconds * 1000)}
        try:
            ends: list[dict[str, Any]] = self._api.once("POST", "/workflow/bulk/await", request, timeout=seconds + 30)
            if ends and (error := ends[0].get("error")):
                raise refusal(error["status"], error)
        except UnavailableError:
            return None
        return ends[0] if ends else None

    def run(self, job: JobLike | str, param: Any = None, *, partition: Partition | None = None) -> Any:
        """Start a run, and wait for its result."""
        return self.wait(self.start(job, param, partition=partition))

    def retry(self, run_id: str) -> None:
        """Continue a run that has failed. Only what did not succeed is done again."""
        self._api.call("POST", f"/workflow/{segment(run_id)}/retry", repeatable=False)

    def cancel(self, run_id: str, reason: str = "", *, grace_seconds: int = 300) -> None:
        """Wind a run down: it waits so long for the tasks that workers hold, undoes its tasks, and ends TERMINATED."""
        query = {"reason": reason, "graceSeconds": grace_seconds}
        self._api.call("POST", f"/workflow/{segment(run_id)}/cancel", query=query)

    def compensate(self, run_id: str, *skip: str) -> None:
        """Begin to undo what is not yet undone of an ended run. `skip` names the undoings that were done by hand."""
        self._api.call("POST", f"/workflow/{segment(run_id)}/compensate", repeatable=False, query={"skip": skip})

    def upgrade(self, run_id: str, version: int, *, dry_run: bool = False) -> Upgraded:
        """Move an open or failed run to another version of its workflow, in place."""
        request = {"version": version, "dryRun": dry_run}
        reply = self._api.call("POST", f"/workflow/{segment(run_id)}/upgrade", request, repeatable=dry_run)
        return Upgraded(reply["from"], reply["to"], reply["passed"])

    def redo(self, job: JobLike | str, partition: Partition, *, downstream: bool = False, dry_run: bool = False) -> list[Redone]:
        """Replace the run of a partition with a new one, and with `downstream` all that have used its result."""
        request = {"workflowName": _name(job), "partition": partition, "downstream": downstream, "dryRun": dry_run}
        return [
            Redone(each["workflowName"], each["partition"], each["replaces"], each.get("workflowId"))
            for each in self._api.call("POST", "/partitions/redo", request, repeatable=dry_run)
        ]

    def approvals(self, *, mine: bool = False, workflow: str = "", start: int = 0, size: int = 100) -> list[Approval]:
        """List a page of the open HUMAN tasks, oldest first. `mine` keeps those that this key may answer."""
        query = {"mine": str(mine).lower(), "workflowName": workflow, "start": start, "size": size}
        return [approval_in(each) for each in self._api.call("GET", "/approvals", query=query)["results"]]

    def approve(self, task_id: str, output: Any = None) -> None:
        """Complete a HUMAN task. An output that does not fit its form raises `RefusedError`, and the task stays open."""
        self._api.call("POST", f"/approvals/{segment(task_id)}", {"output": output}, repeatable=False)

    def reject(self, task_id: str, reason: str = "") -> None:
        """Fail a HUMAN task, with no retry."""
        self._api.call("POST", f"/approvals/{segment(task_id)}", {"status": "FAILED", "reason": reason}, repeatable=False)


def _name(job: JobLike | str) -> str:
    return job if isinstance(job, str) else job.name
