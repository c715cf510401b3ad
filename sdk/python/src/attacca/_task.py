"""A plain task: one function."""

import inspect
from collections.abc import Callable
from typing import Any, TypeVar, overload

from ._context import Context
from ._errors import TerminalError

Function = TypeVar("Function", bound=Callable[..., Any])

_TASK_TYPE = "_attacca_task_type"


@overload
def task(function: Function, /) -> Function: ...
@overload
def task(*, name: str) -> Callable[[Function], Function]: ...
def task(function: Function | None = None, /, *, name: str = "") -> Function | Callable[[Function], Function]:
    """Mark a function as doing the tasks of a type, which by default has the function's name.

    Its first argument is the `Context`, and the others are the members of the task's input that have their names.
    What it returns is the task's output, as `{"result": value}` if that is not an object.
    """

    def mark(function: Function) -> Function:
        if not inspect.signature(function).parameters:
            raise TypeError(f"the task {function.__name__} must take a Context as its first argument")
        setattr(function, _TASK_TYPE, name or function.__name__)
        return function

    return mark(function) if function else mark


def task_type(function: object) -> str:
    """Return the type that `task` has given a function."""
    name = getattr(function, _TASK_TYPE, None)
    if not isinstance(name, str):
        raise TypeError(f"{function!r} is neither a Job nor a function that is marked with @task")
    return name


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
