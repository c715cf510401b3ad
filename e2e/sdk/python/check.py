"""Runs one order through the Python SDK and prints what it saw. sdk_test.go gives the arguments and checks the outcome."""

import sys
import time

from conductor.client.automator.task_handler import TaskHandler
from conductor.client.configuration.configuration import Configuration
from conductor.client.context.task_context import get_task_context
from conductor.client.http.models import StartWorkflowRequest, TaskDef, WorkflowDef, WorkflowTask
from conductor.client.http.models.save_schedule_request import SaveScheduleRequest
from conductor.client.orkes_clients import OrkesClients
from conductor.client.worker.worker_task import worker_task

API, LEASE_SECONDS, WORK_SECONDS = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])


@worker_task(task_definition_name="python_charge")
def charge(customer: str) -> dict:
    if get_task_context().get_retry_count() == 0:
        raise RuntimeError("card declined")
    return {"receipt": f"paid by {customer}"}


@worker_task(task_definition_name="python_ship", lease_extend_enabled=True)
def ship(receipt: str) -> dict:
    time.sleep(WORK_SECONDS)
    return {"label": f"{receipt}, shipped"}


def step(ref, **inputs):
    return WorkflowTask(name=f"python_{ref}", task_reference_name=ref, input_parameters=inputs)


def save_again(clients: OrkesClients) -> None:
    """Reads and saves what extensions_test.go has stored, with a new description. The workflow is also saved as version 2."""
    metadata, scheduler = clients.get_metadata_client(), clients.get_scheduler_client()
    metadata.update_task_def(TaskDef(name="kept", description="edited"))

    workflow = metadata.get_workflow_def("kept", 1)
    workflow.description = "edited"
    metadata.update_workflow_def(workflow)
    workflow.version = 2
    metadata.register_workflow_def(workflow)

    start = scheduler.get_schedule("kept").start_workflow_request
    scheduler.save_schedule(SaveScheduleRequest(name="kept", description="edited", start_workflow_request=start))


def main():
    configuration = Configuration(server_api_url=API)
    clients = OrkesClients(configuration)
    metadata, workflows = clients.get_metadata_client(), clients.get_workflow_client()
    save_again(clients)

    metadata.register_task_def(TaskDef(name="python_charge", retry_count=1, retry_delay_seconds=0))
    metadata.register_task_def(TaskDef(name="python_ship", retry_count=0, response_timeout_seconds=LEASE_SECONDS))
    metadata.register_workflow_def(
        WorkflowDef(
            name="python_order",
            version=1,
            output_parameters={"label": "${ship.output.label}"},
            tasks=[step("charge", customer="${workflow.input.customer}"), step("ship", receipt="${charge.output.receipt}")],
        )
    )

    run_id = workflows.start_workflow(StartWorkflowRequest(name="python_order", input={"customer": "Zoë"}))
    with TaskHandler(configuration=configuration) as handler:
        handler.start_processes()
        while (run := workflows.get_workflow(run_id)).status == "RUNNING":
            time.sleep(0.2)

    print("started:", run_id)
    print("read:", run.status, len(run.tasks))
    for found in workflows.search(query="workflowType = 'python_order' AND status IN (COMPLETED)").results:
        print("found:", found.workflow_id)


if __name__ == "__main__":
    main()
