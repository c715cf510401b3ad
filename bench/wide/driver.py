"""Makes calls and does tasks through the Python SDK. official_test.go gives the arguments and describes the lines."""

import functools
import json
import socket
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor

from conductor.client.automator.task_handler import TaskHandler
from conductor.client.configuration.configuration import Configuration
from conductor.client.http.models import StartWorkflowRequest
from conductor.client.orkes_clients import OrkesClients
from conductor.client.worker.worker_task import worker_task

API, PORT, SLOTS = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])


@worker_task(task_definition_name="wide_step", thread_count=SLOTS)
def step(n: int, data: object) -> dict:
    return {"n": n + len(data)}


@functools.cache
def load(path):
    with open(path) as file:
        return json.load(file)


def run(workflows, request):
    start = StartWorkflowRequest(name=request["subject"], version=1, input={"n": request["n"], "data": load(request["file"])})
    result = workflows.execute_workflow(start, request_id=str(request["id"]))
    while result.status == "RUNNING":  # execute also returns at a WAIT
        time.sleep(0.01)
        result = workflows.get_workflow(result.workflow_id)
    if result.status != "COMPLETED":
        raise RuntimeError(f"the run {result.workflow_id} is {result.status}")
    return result.output


CALLS = {
    "run": run,
    "read": lambda workflows, request: [task.output_data for task in workflows.get_workflow(request["subject"]).tasks],
    "search": lambda workflows, request: [found.workflow_id for found in workflows.search(query=request["subject"]).results],
}


def main():
    configuration = Configuration(server_api_url=API)
    workflows, writing = OrkesClients(configuration).get_workflow_client(), threading.Lock()

    def answer(request):
        try:
            line = json.dumps({"id": request["id"], "value": CALLS[request["call"]](workflows, request)})
        except Exception as error:
            line = json.dumps({"id": request["id"], "error": repr(error)})
        with writing:
            connection.sendall(line.encode() + b"\n")

    with TaskHandler(configuration=configuration) as handler, ThreadPoolExecutor(1000) as threads:
        handler.start_processes()
        connection = socket.create_connection(("127.0.0.1", PORT))
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        for line in connection.makefile():
            threads.submit(answer, json.loads(line))


if __name__ == "__main__":
    main()
