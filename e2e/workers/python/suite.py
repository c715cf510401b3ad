"""The program that ../README.md describes."""

import ctypes
import os
import sys
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from opentelemetry import trace

from attacca import (
    TODAY,
    YESTERDAY,
    AttaccaError,
    Cancelled,
    Client,
    Context,
    Job,
    Schedule,
    TerminalError,
    Worker,
    task,
)


@task(attempts=2)
def echo(ctx: Context, value: Any = None) -> Any:
    return value


@task
def probe(ctx: Context, **asked: Any) -> Any:
    if (checkpoint := ctx.restore()) is not None:
        return {"resumed": checkpoint}
    if "log" in asked:
        ctx.log.info(asked["log"])
    if "save" in asked:
        ctx.checkpoint(asked["save"])
    if "began" in asked:
        Path(asked["began"]).touch()
    if "spinMillis" in asked:
        ctypes.PyDLL(None).usleep(asked["spinMillis"] * 1000)  # a PyDLL's functions keep the GIL
    try:
        while "until" in asked and not Path(asked["until"]).exists():
            ctx.sleep(0.01)
    except Cancelled:
        if "stopped" in asked:
            Path(asked["stopped"]).touch()
        if not asked.get("anyway"):
            raise
    if "fail" in asked:
        raise (TerminalError if asked.get("terminal") else RuntimeError)(asked["fail"])
    if "credential" in asked:
        return {"value": ctx.runtime_metadata(asked["credential"])}
    if "copy" in asked:
        return {"handle": ctx.write_file(repeat(ctx, asked["copy"], asked["times"]), "copy.bin")}
    if "bytes" in asked:
        return {"text": "x" * asked["bytes"]}
    span = trace.get_current_span().get_span_context()
    trace_id = trace.format_trace_id(span.trace_id) if span.is_valid else ""
    return {"traceId": trace_id, "idempotencyKey": ctx.idempotency_key, "partition": ctx.partition}


def repeat(ctx: Context, handle: str, times: int) -> Iterable[bytes]:
    for _ in range(times):
        with ctx.open_file(handle) as file:
            yield from iter(lambda: file.read(100_000), b"")


class Letters(Job):
    size = int(os.environ.get("JOB_SIZE", 2))
    tolerated_failures = 1
    if cron := os.environ.get("JOB_CRON"):
        schedule = Schedule(cron, "Europe/Paris", YESTERDAY, {"text": TODAY})

    def split(self, ctx: Context) -> Iterable[str]:
        return list(ctx.param["text"])

    def process(self, ctx: Context, items: list[str]) -> str:
        if "!" in items:
            raise TerminalError("too loud")
        return "".join(items).upper()

    def reduce(self, ctx: Context, parts: Iterable[str]) -> str:
        return " ".join(parts)


class Forecast(Job):
    size = 2
    lease_seconds = 3
    attempts = 10
    schedule = Schedule("0 2 * * *", partition=YESTERDAY)
    upstream = ("orders",)

    def split(self, ctx: Context) -> Iterable[int]:
        first = 2 * ctx.upstream("orders")
        return range(first, first + 4)

    def process(self, ctx: Context, items: list[int]) -> int:
        time.sleep(0.02)
        return sum(items)

    def reduce(self, ctx: Context, parts: Iterable[int]) -> int:
        return sum(parts)


def work(client: Client, *works: Any) -> None:
    Worker(
        client,
        *works,
        worker_id=os.environ.get("WORKER_ID"),
        concurrency=int(os.environ.get("WORKER_CONCURRENCY", 4)),
        grace=int(os.environ.get("WORKER_GRACE_MS", 200)) / 1000,
    ).run()


def main() -> None:
    client = Client()
    match sys.argv[1:]:
        case ["work"]:
            work(client, echo, probe, Letters)
        case ["diamond"]:
            work(client, Forecast)
        case ["deploy"]:
            client.deploy(Letters)
        case ["run", text, partition]:
            print(client.run(Letters, {"text": text}, partition=partition))
        case ["redo", partition]:
            for redone in client.redo(Letters, partition, downstream=True):
                print(redone.run_id)
        case ["answer", workflow]:
            for approval in client.approvals(mine=True, workflow=workflow):
                if approval.title == "reject":
                    client.reject(approval.task_id, f"not {approval.assignees[0]}")
                else:
                    client.approve(approval.task_id, approval.input)
        case ["cancel", run_id, reason]:
            client.cancel(run_id, reason)
        case ["compensate", run_id, *skip]:
            client.compensate(run_id, *skip)
        case other:
            sys.exit(f"unknown arguments: {other}")


if __name__ == "__main__":
    try:
        main()
    except AttaccaError as error:
        sys.exit(str(error))
