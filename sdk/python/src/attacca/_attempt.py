"""Takes one claimed task from its start to its report."""

import time
from typing import Any

from ._errors import AttaccaError, RefusedError
from ._exchange import Exchange
from ._json import splice
from ._lease import Lease
from ._runner import Outcome, Runner
from ._runners import Runners
from ._session import STOP_SECONDS, Session, background, logger
from ._task_log import TaskLog

_HAND_BACK = Outcome("IN_PROGRESS")


class Attempt:
    """Holds a slot until the function has ended, and the lease until the server has the result."""

    def __init__(self, session: Session, exchange: Exchange, task: dict[str, Any]) -> None:
        self._session = session
        self._exchange = exchange
        self._task = task
        self._lease = Lease(session, task)
        self._log = TaskLog(session, task["taskId"])

    def run(self, runners: Runners) -> None:
        """Do the task, or hand it back if the worker is stopping."""
        try:
            background(self._lease.keep)
            self._report(_HAND_BACK if self._session.stopping.is_set() else self._do(runners))
        except AttaccaError as error:
            logger.error("could not report on task %s, which is offered again: %s", self._task["taskId"], error)
        finally:
            self._lease.ended.set()

    def _do(self, runners: Runners) -> Outcome:
        try:
            runner = runners.take()
        except OSError as error:
            return Outcome("FAILED", reason=f"could not start a process for the function: {error}")
        try:
            outcome = self._follow(runner)
        except (EOFError, OSError):
            # The signal that stops the worker also ends a process that is just starting.
            died = Outcome("FAILED", reason=f"the function's process ended with the exit code {runner.abort(patience=1)}")
            return _HAND_BACK if self._session.stopping.is_set() else died
        if outcome is None:
            runner.abort(patience=0)
            return _HAND_BACK
        runners.put(runner)
        return _HAND_BACK if outcome.status != "COMPLETED" and self._session.past_grace() else outcome

    def _follow(self, runner: Runner) -> Outcome | None:
        """Return the function's outcome, or None if it was told to stop and has not."""
        runner.pipe.send(self._task)
        told = None
        while True:
            match runner.pipe.recv() if runner.pipe.poll(0.05) else None:
                case Outcome() as outcome:
                    return outcome
                case bytes() as checkpoint:
                    self._lease.checkpoint = checkpoint
                case str() as line:
                    self._log.add(line)
                case None if not runner.alive and not runner.pipe.poll():
                    raise EOFError  # a process that the function has forked keeps the pipe open
            expired = self._session.past_grace()
            if told is None and (expired or self._lease.revoked):
                told = time.monotonic()
                runner.pipe.send(None)
            # A thread cannot be ended, so it keeps its slot for as long as the worker goes on.
            if told is not None and time.monotonic() - told > STOP_SECONDS and (runner.killable or expired):
                return None

    def _report(self, outcome: Outcome) -> None:
        needs_checkpoint = self._lease.unsaved and outcome.status != "COMPLETED"
        if outcome is _HAND_BACK or needs_checkpoint or self._lease.revoked or not self._log.sent:
            self._exchange.free(1)
        elif self._exchange.report(self._result(outcome)):
            return
        self._log.flush()
        if needs_checkpoint and not self._lease.revoked:
            try:
                self._session.persist("store a checkpoint", self._lease.heartbeat)
            except AttaccaError as error:
                logger.warning("could not store the checkpoint of task %s: %s", self._task["taskId"], error)
        if not self._lease.revoked:
            self._report_alone(outcome)
        elif outcome.status == "COMPLETED":
            self._report_late(outcome)

    def _report_late(self, outcome: Outcome) -> None:
        """Send the output of a task that was cancelled, which its undoing may need.

        It asks first and tries once, since the output must not complete a task that has been started over.
        """
        try:
            if self._lease.is_cancelled():
                self._session.api.once("POST", "/tasks", self._result(outcome))
        except AttaccaError as error:
            logger.warning("could not report the output of the cancelled task %s: %s", self._task["taskId"], error)

    def _report_alone(self, outcome: Outcome) -> None:
        def send() -> None:
            self._session.api.once("POST", "/tasks", self._result(outcome))

        if outcome is _HAND_BACK:
            send()  # a repeat could take the task from its next worker, and the lease will return it anyway
            return
        try:
            self._session.persist("report a result", send)
        except RefusedError as error:
            if not error.for_content:
                raise
            outcome = Outcome("FAILED_WITH_TERMINAL_ERROR", reason=f"the result was refused: {error}")
            self._session.persist("report a result", send)

    def _result(self, outcome: Outcome) -> bytes:
        result = {
            "workflowInstanceId": self._task["workflowInstanceId"],
            "taskId": self._task["taskId"],
            "workerId": self._session.worker_id,
            "status": outcome.status,
            "reasonForIncompletion": outcome.reason or None,
        }
        return splice(result, "outputData", outcome.output)
