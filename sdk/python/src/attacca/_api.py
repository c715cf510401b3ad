"""Requests to the server."""

import json
import os
import random
import re
import ssl
import time
import urllib.request
from collections.abc import Callable, Iterable
from typing import Any, TypeVar
from urllib.parse import quote, urlencode, urlsplit

import urllib3
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

from ._errors import AttaccaError, RefusedError, UnavailableError
from ._json import encode

_MAX_REQUEST_BYTES = 64 << 20
_RETRY_SECONDS = 30.0
_STREAM_IDLE_SECONDS = 300.0

_Query = dict[str, Any] | None
_T = TypeVar("_T")

propagator = TraceContextTextMapPropagator()


def api_root(server: str, namespace: str | None) -> str:
    """Return the root of the API in a namespace: the given one, or else the address's, or else ATTACCA_NAMESPACE."""
    parts = urlsplit(server)
    if parts.scheme not in ("http", "https") or not parts.hostname or parts.username or parts.query or parts.fragment:
        # The address is not repeated, since it may hold a password.
        raise ValueError("the server's address must look like http://HOST:PORT or https://HOST/PATH")
    path = parts.path.rstrip("/").removesuffix("/api")
    bare = re.sub(r"/ns/[^/]+$", "", path)
    if namespace is None and bare == path:
        namespace = os.environ.get("ATTACCA_NAMESPACE")
    if namespace:
        path = f"{bare}/ns/{segment(namespace)}"
    return f"{parts.scheme}://{parts.netloc}{path}/api"


def segment(text: str) -> str:
    """Escape a name or an id for a path."""
    return quote(text, safe="")


def refusal(status: int, reply: Any) -> AttaccaError:
    """Return the error that a reply, or a part of one, stands for."""
    ours = isinstance(reply, dict) and "message" in reply
    if not ours:
        reply = {"message": f"status {status}"}
    violations = "; ".join(f"{v.get('path')}: {v.get('message')}" for v in reply.get("validationErrors") or ())
    message = violations or reply["message"]
    overloaded = status == 429 and bool(reply.get("retryable"))
    if overloaded or status in (502, 503, 504):
        return UnavailableError(message, harmless=overloaded)
    return RefusedError(message, status, foreign=not ours)


def persist(call: Callable[[], _T], again: Callable[[UnavailableError], bool]) -> _T:
    """Make a call, and again for 30 s while the server is unavailable, as long as `again` allows."""
    deadline, pause = time.monotonic() + _RETRY_SECONDS, 0.05
    while True:
        try:
            return call()
        except UnavailableError as error:
            if not again(error) or time.monotonic() >= deadline:
                raise
        time.sleep(random.uniform(pause / 2, pause))
        pause = min(2 * pause, 1.0)


def _reply_in(response: urllib3.BaseHTTPResponse, call: str) -> Any:
    is_json = "json" in response.headers.get("Content-Type", "") and response.data
    try:
        reply = json.loads(response.data) if is_json else response.data.decode(errors="replace")
    except ValueError as error:
        raise UnavailableError(f"the reply to {call} is not JSON: {error}") from error
    if response.status // 100 != 2:
        raise refusal(response.status, reply)
    return reply


class Api:
    """Calls one server. It is safe to share among threads, and can be sent to another process."""

    def __init__(self, root: str, key: str) -> None:
        self._root = root
        self._key = key
        address = urlsplit(root)
        proxy = urllib.request.getproxies().get(address.scheme)
        local = address.hostname in ("localhost", "127.0.0.1", "::1")
        if proxy and not local and not urllib.request.proxy_bypass(address.netloc):
            login = urllib3.make_headers(proxy_basic_auth=urllib3.util.parse_url(proxy).auth)
            self._pool: urllib3.PoolManager = urllib3.ProxyManager(proxy, proxy_headers=login, maxsize=256)
        else:
            self._pool = urllib3.PoolManager(maxsize=256)

    def __reduce__(self) -> tuple[type["Api"], tuple[str, str]]:
        return Api, (self._root, self._key)

    def call(self, method: str, path: str, body: Any = None, *, repeatable: bool = True, query: _Query = None) -> Any:
        """Make a call, and again for 30 s while the server is unavailable, unless that could repeat its effect."""
        return persist(lambda: self.once(method, path, body, query=query), lambda error: repeatable or error.harmless)

    def once(self, method: str, path: str, body: Any = None, *, timeout: float = 120, query: _Query = None) -> Any:
        """Make one request. A str body goes as text, bytes as the JSON that they are, and any other is encoded."""
        headers = {"Content-Type": "text/plain; charset=utf-8" if isinstance(body, str) else "application/json"}
        if isinstance(body, str):
            body = body.encode(errors="replace")
        elif body is not None and not isinstance(body, bytes):
            body = encode(body)
        if body and len(body) > _MAX_REQUEST_BYTES:
            raise RefusedError(f"the request holds {len(body)} bytes, and no server takes more than 64 MB", 413)
        limits = urllib3.Timeout(connect=min(timeout, 10), read=timeout)
        return _reply_in(self._request(method, path, query, headers, body=body, timeout=limits), f"{method} {path}")

    def stream(
        self, method: str, path: str, headers: dict[str, str], body: Iterable[bytes] | None = None, query: _Query = None
    ) -> urllib3.BaseHTTPResponse:
        """Make one request of any length, and return its successful reply: unread, if it has sent no body."""
        # urllib3 holds each send to the time for connecting, and the server may keep an upload waiting for its turn.
        limits = urllib3.Timeout(connect=60 if body else 10, read=_STREAM_IDLE_SECONDS)
        response = self._request(method, path, query, headers, body=body, timeout=limits, preload_content=body is not None)
        if response.status // 100 != 2:
            _reply_in(response, f"{method} {path}")
        return response

    def _request(
        self, method: str, path: str, query: _Query, headers: dict[str, str], **options: Any
    ) -> urllib3.BaseHTTPResponse:
        if self._key:
            headers["Authorization"] = "Bearer " + self._key
        propagator.inject(headers)
        url = self._root + path + ("?" + urlencode(query, doseq=True) if query else "")
        try:
            # Following a redirect would turn a write into a GET that seems to succeed.
            return self._pool.request(method, url, headers=headers, retries=False, redirect=False, **options)
        except urllib3.exceptions.HTTPError as error:
            if any(isinstance(cause, ssl.SSLCertVerificationError) for cause in error.args):
                raise AttaccaError(f"the server's certificate is not trusted: {error}") from error
            unsent = isinstance(error, urllib3.exceptions.ConnectTimeoutError)  # a refused connection is one
            raise UnavailableError(f"the server is unavailable: {error}", harmless=unsent) from error
