"""A job, and the description of it that the server gets."""

import difflib
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

from ._context import Context

TODAY = "${scheduledDate}"
"""In a schedule's partition or parameter, each slot's date as yyyy-MM-dd, in the schedule's zone."""

YESTERDAY = "${scheduledDate-1d}"
"""The day before `TODAY`."""


@dataclass(frozen=True)
class Schedule:
    """When a job runs, and with which partition and parameter."""

    cron: str
    zone: str = "UTC"
    partition: str | None = None
    param: Any = None
    overlap: Literal["ALLOW", "SKIP", "QUEUE", "REPLACE"] | None = None


@dataclass(frozen=True)
class Upstream:
    """A job or workflow whose run of the same partition must complete first."""

    name: str
    offset_days: int = 0
    start_if_missing: bool = False
    timeout_seconds: int = 0
    namespace: str | None = None


class Job(ABC):
    """A batch job. Its parameter, items and results travel as JSON."""

    name: str
    """That of the workflow. By default the class `DailyRevenue` is `daily_revenue`."""
    size: int = 1
    """How many items a shard has."""
    concurrency: int = 1000
    """How many shards of a run are open at once, over all workers."""
    tolerated_failures: int = 0
    """How many shards may fail for good without failing the run. `reduce` does not see them."""
    attempts: int = 4
    """How often each function is tried."""
    lease_seconds: int = 30
    """How long a task outlives its worker."""
    schedule: Schedule | None = None
    upstream: Sequence[str | Upstream] = ()

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        if "name" not in vars(cls):
            cls.name = re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()

    @abstractmethod
    def split(self, ctx: Context, /) -> Iterable[Any]:
        """List the items."""

    @abstractmethod
    def process(self, ctx: Context, items: list[Any], /) -> Any:
        """Work on one shard of the items, and return its part of the result."""

    @abstractmethod
    def reduce(self, ctx: Context, parts: Iterable[Any], /) -> Any:
        """Combine the parts. They come in order, a page at a time, so they need not fit in memory together."""


JobLike = Job | type[Job]


def misspellings(job: JobLike) -> list[tuple[str, str]]:
    """List the attributes that look like a setting which the job leaves at its default, each with that setting."""
    settings = list(Job.__annotations__)
    unset = [name for name in settings if getattr(job, name) is getattr(Job, name, None)]
    others = [name for name in dir(job) if name not in settings and not name.startswith("_")]
    return [(name, near) for name in others for near in difflib.get_close_matches(name.lower(), unset, n=1, cutoff=0.8)]


def describe(job: JobLike) -> dict[str, Any]:
    """Return what the server makes a job's definitions of."""
    if isinstance(job.upstream, str):
        raise TypeError(f"the upstream of the job {job.name} must be a list of names, not one text")
    if not isinstance(job.schedule, Schedule | None):
        raise TypeError(f"the schedule of the job {job.name} must be a Schedule")
    upstream = [Upstream(each) if isinstance(each, str) else each for each in job.upstream]
    if not all(isinstance(each, Upstream) for each in upstream):
        raise TypeError(f"each upstream of the job {job.name} must be a name or an Upstream")
    schedule = job.schedule
    return {
        "name": job.name,
        "size": job.size,
        "concurrency": job.concurrency,
        "toleratedFailures": job.tolerated_failures,
        "attempts": job.attempts,
        "leaseSeconds": job.lease_seconds,
        "schedule": schedule
        and {
            "cronExpression": schedule.cron,
            "zoneId": schedule.zone,
            "partition": schedule.partition,
            "param": schedule.param,
            "overlapPolicy": schedule.overlap,
        },
        "upstream": [
            {
                "name": each.name,
                "offsetDays": each.offset_days,
                "startIfMissing": each.start_if_missing,
                "timeoutSeconds": each.timeout_seconds,
                "namespace": each.namespace,
            }
            for each in upstream
        ],
    }
