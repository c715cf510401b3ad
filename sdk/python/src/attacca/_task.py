"""A plain task: one function."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, overload

from ._context import Context
from ._errors import TerminalError

Function = TypeVar("Function", bound=Callable[..., Any])

_DESCRIPTION = "_attacca_task"
# As a type, or as the text that `from __future__ import annotations` leaves.
_INPUT_TYPES = {form for each in (str, int, float, bool, list, dict) for form in (each, each.__name__)}


@overload
def task(function: Function, /) -> Function: ...
@overload
def task(*, name: str = "", attempts: int = 0, lease_seconds: int = 0) -> Callable[[Function], Function]: ...
def task(
    function: Function | None = None, /, *, name: str = "", attempts: int = 0, lease_seconds: int = 0
) -> Function | Callable[[Function], Function]:
    """Mark a function as doing the tasks of a type, which by default has the function's name.

    Its first argument is the `Context`, and the others are the members of the task's input that have their names.
    What it returns is the task's output, as `{"result": value}` if that is not an object.
    `attempts` and `lease_seconds` are as in a `Job`. Without them, a definition that the server has stays as it is.
    """
    if isinstance(function, str):
        raise TypeError(f"give the task's name as @task(name={function!r})")

    def mark(function: Function) -> Function:
        first = next(iter(inspect.signature(function).parameters.values()), None)
        if first is None or first.annotation in _INPUT_TYPES:
            raise TypeError(f"the task {function.__name__} must take a Context as its first argument")
        setattr(function, _DESCRIPTION, {"name": name or function.__name__, "attempts": attempts, "leaseSeconds": lease_seconds})
        return function

    return mark(function) if function else mark


def describe_task(function: object) -> dict[str, Any]:
    """Return what the server makes the definition of a function's tasks of."""
    description = getattr(function, _DESCRIPTION, None)
    if not isinstance(description, dict):
        raise TypeError(f"{function!r} is neither a Job nor a function that is marked with @task")
    return description


def task_type(function: object) -> str:
    """Return the type that `task` has given a function."""
    return str(describe_task(function)["name"])


def bind(function: Callable[..., Any]) -> Callable[[Context], Any]:
    """Return what calls a function with the input of a task."""
    signature = inspect.signature(function)
    first, *names = signature.parameters
    takes_all = any(each.kind is each.VAR_KEYWORD for each in signature.parameters.values())

    def call(ctx: Context) -> Any:
        arguments = {key: value for key, value in ctx.input.items() if key in names or (takes_all and key != first)}
        try:
            signature.bind(ctx, **arguments)
        except TypeError as error:
            raise TerminalError(f"read the input of {task_type(function)}: {error}") from None
        return function(ctx, **arguments)

    return call
