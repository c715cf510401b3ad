"""A task that waits for a person."""

import datetime
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Approval:
    """An open HUMAN task. `form` is a JSON Schema of the answer, and `input` is what else the task was given."""

    task_id: str
    run_id: str
    workflow: str
    ref: str
    title: str | None
    assignees: list[str]
    form: dict[str, Any] | None
    input: dict[str, Any]
    since: datetime.datetime


def approval_in(listed: dict[str, Any]) -> Approval:
    """Read one of the server's list."""
    return Approval(
        task_id=listed["taskId"],
        run_id=listed["workflowId"],
        workflow=listed["workflowName"],
        ref=listed["ref"],
        title=listed.get("title"),
        assignees=listed.get("assignees", []),
        form=listed.get("form"),
        input=listed["input"],
        since=datetime.datetime.fromtimestamp(listed["since"] / 1000, datetime.timezone.utc),
    )
