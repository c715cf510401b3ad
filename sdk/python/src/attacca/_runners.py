"""Keeps a worker's runners between tasks."""

import pickle
import threading
from collections.abc import Sequence

from ._api import Api
from ._errors import AttaccaError
from ._functions import Work
from ._runner import Runner

_ADVICE = (
    "Define each job and task at the top of a module, and run the worker under `if __name__ == '__main__':`. "
    "In a notebook, give the worker processes=False"
)


class Runners:
    """Starts a runner when none is idle. So there are only as many as have been needed at once."""

    def __init__(self, works: Sequence[Work], api: Api, in_processes: bool) -> None:
        self._works = works
        self._api = api
        self._in_processes = in_processes
        self._lock = threading.Lock()
        self._idle: list[Runner] = []

    def check(self) -> None:
        """Start the first, so that a worker whose functions cannot be loaded claims no task."""
        try:
            runner = self.take()
        except (pickle.PicklingError, AttributeError, TypeError) as error:
            raise AttaccaError(f"the functions cannot be sent to a process: {error}. {_ADVICE}") from error
        try:
            runner.pipe.recv()
        except (EOFError, OSError):
            runner.close()
            advice = f". {_ADVICE}" if self._in_processes else ""
            raise AttaccaError(f"the functions could not be loaded, for the reason above{advice}") from None
        self.put(runner)

    def take(self) -> Runner:
        """Return a runner that is free, and which may still be starting."""
        while True:
            with self._lock:
                if not self._idle:
                    break
                runner = self._idle.pop()
            if runner.alive:
                return runner
            runner.close()
        return Runner(self._works, self._api, self._in_processes)

    def put(self, runner: Runner) -> None:
        """Take back a runner whose function has ended."""
        with self._lock:
            self._idle.append(runner)

    def close(self) -> None:
        """End those that are idle."""
        with self._lock:
            idle, self._idle = self._idle, []
        for runner in idle:
            runner.pipe.close()  # so that they end side by side
        for runner in idle:
            runner.close()
