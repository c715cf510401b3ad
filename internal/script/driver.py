"""Answers one request for a Python script. wire.go describes the frames."""

import ast
import json
import os
import signal
import struct
import sys
import threading
import traceback

OK, SYNTAX, THROWN, MEMORY_LIMIT = 0, 1, 2, 4
OP_CHECK = 0
EXIT_MEMORY_LIMIT, EXIT_ABANDONED = 90, 91

limits = json.loads(os.environ.pop("ATTACCA_SCRIPT_CHILD"))
requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
for stream in 0, 1, 2:  # print() and input() must not touch the frames
    os.dup2(os.open(os.devnull, os.O_RDWR), stream)


def receive():
    tag, size = struct.unpack(">BI", requests.read(5))
    return tag, requests.read(size)


def send(tag, body):
    replies.write(struct.pack(">BI", tag, len(body)) + body)
    replies.flush()


def end_with_parent():
    requests.read(1)
    os._exit(EXIT_ABANDONED)


def confine():
    threading.stack_size(256 << 10)
    threading.Thread(target=end_with_parent, daemon=True).start()
    if os.name == "posix":  # a long built-in call keeps that thread from running
        signal.alarm(limits["Timeout"] // 10**9 + 3)
    if sys.platform == "linux":
        import resource

        resource.setrlimit(resource.RLIMIT_DATA, (limits["MemoryBytes"],) * 2)


def compile_body(source):
    """Wraps the tree and not the text, so multi-line strings and line numbers stay as written."""
    if source.lstrip("\r\n")[:1] in (" ", "\t"):
        body = ast.increment_lineno(ast.parse("if 1:\n" + source, "script"), -1).body
    else:
        body = ast.parse(source, "script").body
    module = ast.parse("def __script__(): pass")
    module.body[0].body = body or module.body[0].body
    return compile(module, "script", "exec")


def describe(error):
    text = f"{type(error).__name__}: {error}"
    lines = [frame.lineno for frame in traceback.extract_tb(error.__traceback__) if frame.filename == "script"]
    if lines:
        text += f" at line {lines[-1]}"
    return text[:2000].encode(errors="replace")


def answer(op, source, given):
    try:
        code = compile_body(source.decode(errors="replace"))
    except (SyntaxError, ValueError, RecursionError) as error:
        return SYNTAX, describe(error)
    if op == OP_CHECK:
        return OK, b"{}"
    try:
        scope = json.loads(given)
        scope = scope if isinstance(scope, dict) else {}
        exec(code, scope)
        result = json.dumps(scope["__script__"](), allow_nan=False, ensure_ascii=False, separators=(",", ":"))
    except MemoryError:
        raise
    except BaseException as error:
        return THROWN, describe(error)
    encoded = result.encode(errors="replace")
    if len(encoded) > limits["MaxResultBytes"]:
        return MEMORY_LIMIT, b"the script's result is larger than the limit of %d bytes" % limits["MaxResultBytes"]
    return OK, encoded


send(OK, b"")
_, source = receive()
op, given = receive()
confine()
try:
    send(*answer(op, source, given))
except MemoryError:
    os._exit(EXIT_MEMORY_LIMIT)
os._exit(0)
