"""The files of runs, as streams."""

import hashlib
import io
import json
from collections.abc import Iterable, Iterator
from typing import Any, BinaryIO, Protocol

import urllib3

from ._api import Api, persist, segment
from ._errors import AttaccaError, UnavailableError

_HANDLE_PREFIX = "conductor://file/"
_CHUNK_BYTES = 256 << 10


class Readable(Protocol):
    """A file that is open in binary mode."""

    def read(self, size: int, /) -> bytes:
        """Return up to so many bytes, and none at the end."""


Content = bytes | Readable | Iterable[bytes]


class _ContentError(Exception):
    """Carries the failure of a content past urllib3, which would take an OSError for an outage."""


def write(api: Api, run_id: str, task_id: str, content: Content, name: str, content_type: str) -> str:
    """Store a file, and return its handle."""
    if isinstance(content, str | io.TextIOBase):
        raise TypeError("a file's content is bytes: encode the text, or open its file with 'rb'")
    digest, begun = hashlib.sha256(), False

    def chunks() -> Iterator[bytes]:
        nonlocal begun
        begun = True
        try:
            for chunk in _chunks_of(content):
                digest.update(chunk)
                yield bytes(chunk)
        except Exception as error:
            raise _ContentError from error

    def send() -> Any:
        query, headers = {"fileName": name, "taskId": task_id}, {"Content-Type": content_type}
        return json.loads(api.stream("POST", "/files/" + segment(run_id), headers, chunks(), query).data)

    try:
        stored = persist(send, lambda _: not begun)
    except _ContentError as error:
        raise (error.__cause__ or error) from None
    _check(digest.hexdigest(), stored["contentHash"])
    return str(stored["fileHandleId"])


def _chunks_of(content: Content) -> Iterable[bytes]:
    if isinstance(content, bytes | bytearray | memoryview):
        content = io.BytesIO(content)
    if hasattr(content, "read"):
        return iter(lambda: content.read(_CHUNK_BYTES), b"")
    return content


def read(api: Api, run_id: str, handle: str) -> BinaryIO:
    """Open a file."""
    if not isinstance(handle, str) or not handle.startswith(_HANDLE_PREFIX):
        raise ValueError(f"{handle!r:.100} is not a file's handle, which begins with {_HANDLE_PREFIX}")
    path = f"/files/{segment(run_id)}/{segment(handle.removeprefix(_HANDLE_PREFIX))}/content"
    return io.BufferedReader(_Download(persist(lambda: api.stream("GET", path, {}), lambda _: True)), _CHUNK_BYTES)


class _Download(io.RawIOBase):
    def __init__(self, response: urllib3.BaseHTTPResponse) -> None:
        self._response = response
        self._digest = hashlib.sha256()

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            chunk = self._response.read(min(len(buffer), _CHUNK_BYTES))
        except urllib3.exceptions.HTTPError as error:
            raise UnavailableError(f"the file's download has broken off: {error}") from error
        self._digest.update(chunk)
        if not chunk and len(buffer):
            _check(self._digest.hexdigest(), self._response.headers.get("ETag", "").removeprefix("W/").strip('"'))
        buffer[: len(chunk)] = chunk
        return len(chunk)

    def close(self) -> None:
        self._response.close()
        self._response.release_conn()
        super().close()


def _check(here: str, there: str) -> None:
    if here != there:
        raise AttaccaError(f"the file was damaged in transit: its SHA-256 is {here} here, and {there!r} on the server")
