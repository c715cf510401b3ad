"""The exceptions that the library raises, and those that a function raises to it."""


class AttaccaError(Exception):
    """The base of the library's errors."""


class UnavailableError(AttaccaError):
    """The server did not answer, or said to try later. Unless `harmless`, the call may have taken effect."""

    def __init__(self, message: str, harmless: bool = False) -> None:
        super().__init__(message)
        self.harmless = harmless


class RefusedError(AttaccaError):
    """The server has answered that a call failed. `foreign` is true if the answer is likely a proxy's."""

    def __init__(self, message: str, status: int = 0, foreign: bool = False) -> None:
        super().__init__(message)
        self.status = status
        self.foreign = foreign

    @property
    def for_content(self) -> bool:
        """Whether the same content would be refused again."""
        return self.status in (400, 403, 413)


class RunError(AttaccaError):
    """A run has ended in another way than COMPLETED."""

    def __init__(self, run_id: str, status: str, reason: str) -> None:
        super().__init__(run_id, status, reason)
        self.run_id = run_id
        self.status = status
        self.reason = reason

    def __str__(self) -> str:
        return f"run {self.run_id} is {self.status}: {self.reason}".removesuffix(": ")


class TerminalError(Exception):
    """Raise it to fail a task for good. Any other exception fails the attempt, which is retried."""


class Cancelled(BaseException):
    """The task is no longer this worker's, or the worker is stopping. `except Exception` does not catch it."""
