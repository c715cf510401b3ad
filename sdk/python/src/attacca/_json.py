"""How values travel."""

import dataclasses
import datetime
import json
from typing import Any


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        return dataclasses.asdict(value)
    if isinstance(value, datetime.date):
        return value.isoformat()
    if hasattr(value, "tolist"):  # NumPy's arrays and numbers, and pandas' series
        return value.tolist()
    raise TypeError(f"a value of the type {type(value).__name__} is not JSON")


_encoder = json.JSONEncoder(separators=(",", ":"), allow_nan=False, default=_plain)


def encode(value: Any) -> bytes:
    """Return a value as JSON, or raise TypeError or ValueError."""
    return _encoder.encode(value).encode()


def splice(members: dict[str, Any], key: str, encoded: bytes) -> bytes:
    """Encode an object that is not empty, with one more member that is JSON already."""
    return b'%s,"%s":%s}' % (encode(members)[:-1], key.encode(), encoded)
