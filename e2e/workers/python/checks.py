"""Checks what only the Python library has, such as its processes, against the server at ATTACCA_SERVER."""

import dataclasses
import datetime
import json
import os
import subprocess
import sys
import threading
import time
import unittest
import urllib.request
from collections.abc import Iterable
from typing import Any

from attacca import AttaccaError, Client, Context, Job, RunError, TerminalError, Upgraded, Worker, task


@dataclasses.dataclass
class Reading:
    day: datetime.date


class Twice(Job):
    attempts = 2

    def split(self, ctx: Context) -> Iterable[str]:
        return [ctx.param]

    def process(self, ctx: Context, items: list[str]) -> Any:
        match items[0]:
            case "crash" if ctx.task["retryCount"] == 0:
                if os.fork() == 0:
                    time.sleep(3600)  # with the pipe to the worker, and with the test's own output
                os._exit(3)
            case "deaf":
                time.sleep(3600)
            case "nan":
                return float("nan")
        return Reading(datetime.date(2027, 1, 31))

    def reduce(self, ctx: Context, parts: Iterable[Any]) -> Any:
        return [*parts, *parts]


@task(name="greeting")
def greet(ctx: Context, name: str) -> str:
    return f"Hello, {name}"


def call(path: str, body: object = None) -> str:
    data = None if body is None else json.dumps(body).encode()
    request = urllib.request.Request(os.environ["ATTACCA_SERVER"] + "/api" + path, data, {"Content-Type": "application/json"})
    with urllib.request.urlopen(request) as reply:
        return str(reply.read().decode())


def attempts(run_id: str) -> list[dict[str, Any]]:
    return [each for each in json.loads(call("/workflow/" + run_id))["tasks"] if each["taskType"] == "twice_process"]


READINGS = [{"day": "2027-01-31"}] * 2


class Checks(unittest.TestCase):
    def setUp(self) -> None:
        self.client = Client()

    def test_a_crash_costs_one_attempt_and_what_is_not_json_all(self) -> None:
        with Worker(self.client, Twice, concurrency=1):
            crashing = self.client.start(Twice, "crash")
            with self.assertRaisesRegex(RunError, "write the output"):
                self.client.run(Twice, "nan")
            self.assertEqual(self.client.wait(crashing), READINGS)
        self.assertIn("exit code 3", attempts(crashing)[0]["reasonForIncompletion"])

    def test_a_function_that_does_not_stop_is_killed_and_its_task_handed_back(self) -> None:
        with Worker(self.client, Twice, concurrency=1, grace=0):
            run_id = self.client.start(Twice, "deaf")
            while [each["status"] for each in attempts(run_id)] != ["IN_PROGRESS"]:
                with self.assertRaises(TimeoutError):
                    self.client.wait(run_id, timeout=0.05)
            time.sleep(0.2)
        self.assertEqual([each["status"] for each in attempts(run_id)], ["SCHEDULED"])
        call("/workflow/bulk/terminate", [run_id])

    def test_a_run_moves_to_another_version(self) -> None:
        steps = [{"name": ref, "taskReferenceName": ref, "type": "WAIT"} for ref in ("early", "hold")]
        call("/metadata/workflow", {"name": "moving", "version": 1, "tasks": steps[1:]})
        run_id = self.client.start("moving")
        call("/metadata/workflow", {"name": "moving", "version": 2, "tasks": steps})
        self.assertEqual(self.client.upgrade(run_id, 2, dry_run=True), Upgraded(1, 2, ["early"]))
        self.assertEqual(self.client.upgrade(run_id, 2), Upgraded(1, 2, ["early"]))
        self.assertEqual(self.client.upgrade(run_id, 2), Upgraded(2, 2, []))

    def test_threads_do_what_cannot_be_sent_to_a_process(self) -> None:
        ran = threading.Event()

        class Local(Twice):
            def split(self, ctx: Context) -> Iterable[str]:
                ran.set()
                return ["a"]

        with self.assertRaisesRegex(AttaccaError, "processes=False"):
            Worker(self.client, Local).run()
        with Worker(self.client, Local(), greet, processes=False):
            self.assertEqual(self.client.run(Local), READINGS)
            self.assertEqual(self.client.wait(self.greet(name="Ada", extra=1)), "Hello, Ada")
            with self.assertRaisesRegex(RunError, "read the input of greeting.*name"):
                self.client.wait(self.greet(nme="Ada"))
        self.assertTrue(ran.is_set())

    def greet(self, **given: object) -> str:
        step = {"name": "greeting", "taskReferenceName": "a", "inputParameters": given}
        return call("/workflow", {"name": "hi", "workflowDef": {"name": "hi", "tasks": [step]}})

    def test_a_function_that_a_process_cannot_import_is_an_error(self) -> None:
        script = "from attacca import *\n@task\ndef f(ctx): pass\nWorker(Client(), f).run()"
        ended = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=False)
        self.assertIn("at the top of a module", ended.stderr)

    def test_mistakes_are_named(self) -> None:
        class Typos(Twice):
            shedule = "0 2 * * *"
            upstream = ("ordrs",)

        class Table(Twice):
            def split(self, ctx: Context) -> Iterable[str]:
                return {"shop": [1, 2]}

        with self.assertLogs("attacca") as logs, Worker(self.client, Typos, Table, processes=False):
            self.assertRaisesRegex(RunError, "split must return the items.*not a dict", self.client.run, Table)
        self.assertRegex(logs.output[0], "attribute shedule.*did you mean schedule")
        self.assertRegex(logs.output[1], 'typos.*no known workflow is named "ordrs"')

        def forgetful(name: str) -> str:
            return name

        self.assertRaisesRegex(TypeError, "must take a Context", task, forgetful)
        self.assertRaisesRegex(TypeError, "name='hello'", task, "hello")

    def test_a_context_works_in_a_unit_test(self) -> None:
        ctx = Context(partition="2027-01-31", upstream={"orders": 5})
        ctx.log.info("nowhere")
        ctx.checkpoint({"row": 1})
        self.assertEqual((ctx.upstream("orders"), ctx.restore(), ctx.cancelled), (5, {"row": 1}, False))
        self.assertRaises(TerminalError, ctx.upstream, "ordrs")


if __name__ == "__main__":
    unittest.main()
