"""Turns jobs and plain tasks into a function for each task type."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, TypeGuard

from ._api import Api, segment
from ._context import Context
from ._errors import AttaccaError, TerminalError
from ._job import Job, JobLike
from ._json import encode
from ._task import bind, task_type

Work = JobLike | Callable[..., Any]
Function = Callable[[Context], Any]

# Pages are sized by what the previous one held.
_FIRST_PAGE = 16
_MAX_PAGE = 5000
_PAGE_BYTES = 4 << 20


def is_job(work: Work) -> TypeGuard[JobLike]:
    """Tell a job from a plain task."""
    return isinstance(work, Job) or (isinstance(work, type) and issubclass(work, Job))


def task_types(work: Work) -> list[str]:
    """List the task types of a job or of a plain task."""
    return [f"{work.name}_{step}" for step in ("split", "process", "reduce")] if is_job(work) else [task_type(work)]


def functions(works: Sequence[Work], api: Api) -> dict[str, Function]:
    """Return the function of each task type. It makes an object of each job that is given as a class."""
    found: dict[str, Function] = {}
    for work in works:
        if is_job(work):
            own = _of_job(work if isinstance(work, Job) else work(), api)
        else:
            assert callable(work)
            own = [bind(work)]
        found.update(zip(task_types(work), own, strict=True))
    return found


def _of_job(job: Job, api: Api) -> list[Function]:
    def split(ctx: Context) -> Any:
        items = job.split(ctx)
        # A loop over these gives letters, keys or the names of columns, and the job would succeed on those.
        if isinstance(items, str | bytes | Mapping) or hasattr(items, "columns"):
            raise TerminalError(f"split must return the items, such as in a list, and not a {type(items).__name__}")
        return {"items": list(items)}

    def process(ctx: Context) -> Any:
        return {"result": job.process(ctx, ctx.input["items"])}

    def reduce(ctx: Context) -> Any:
        parts = _Parts(api, ctx.task)
        result = job.reduce(ctx, parts)
        if parts.error:
            raise parts.error
        return {"result": result}

    return [split, process, reduce]


class _Parts:
    """The results of a run's shards. Each loop over them reads them anew."""

    def __init__(self, api: Api, reduce: dict[str, Any]) -> None:
        shards = reduce["taskType"].removesuffix("reduce") + "shards"
        self._api = api
        self._path = f"/workflow/{segment(reduce['workflowInstanceId'])}/foreach/{shards}"
        self._query = {"status": "COMPLETED", "for": reduce["taskId"]}
        # It is kept, so that a reduce which overlooks it cannot succeed on some of the results.
        self.error: Exception | None = None

    def __iter__(self) -> Iterator[Any]:
        try:
            yield from self._read()
        except Exception as error:
            self.error = error
            raise

    def _read(self) -> Iterator[Any]:
        start, size = 0, _FIRST_PAGE
        while True:
            page = self._api.call("GET", self._path, query={**self._query, "start": start, "size": size})
            batches = page.get("batches") or []
            largest = max((len(encode(batch)) for batch in batches), default=1)
            for batch in batches:
                yield batch["output"].get("result")
            start += len(batches)
            if start >= page["succeeded"]:
                return
            if not batches:
                raise AttaccaError(f"the server lists {start} of the {page['succeeded']} shards that succeeded")
            size = min(max(_PAGE_BYTES // largest, 1), _MAX_PAGE)
