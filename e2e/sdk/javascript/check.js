// Runs one order through the JavaScript SDK and prints what it saw. sdk_test.go gives the arguments and checks the outcome.
import { setTimeout as sleep } from "node:timers/promises";
import { createConductorClient, MetadataClient, SchedulerClient, TaskManager, WorkflowExecutor } from "@io-orkes/conductor-javascript";

const [serverUrl, leaseSeconds, workSeconds] = process.argv.slice(2);
const client = await createConductorClient({ serverUrl });
const metadata = new MetadataClient(client);
const workflows = new WorkflowExecutor(client);

// Saves what extensions_test.go has stored, with a new description. The workflow is also saved as version 2.
const kept = { name: "kept", description: "edited" };
const workflow = { ...(await metadata.getWorkflowDef("kept", 1)), ...kept };
await metadata.updateTask(kept);
await metadata.registerWorkflowDef(workflow, true);
await metadata.registerWorkflowDef({ ...workflow, version: 2 });
await new SchedulerClient(client).saveSchedule({ ...kept, startWorkflowRequest: { name: "kept" } });

const charge = {
  taskDefName: "javascript_charge",
  async execute(task) {
    if (task.retryCount === 0) throw new Error("card declined");
    return { status: "COMPLETED", outputData: { receipt: `paid by ${task.inputData.customer}` } };
  },
};

const ship = {
  taskDefName: "javascript_ship",
  leaseExtendEnabled: true,
  async execute(task) {
    await sleep(workSeconds * 1000);
    return { status: "COMPLETED", outputData: { label: `${task.inputData.receipt}, shipped` } };
  },
};

const step = (ref, inputParameters) => ({ name: `javascript_${ref}`, taskReferenceName: ref, inputParameters });

await metadata.registerTasks([
  { name: charge.taskDefName, retryCount: 1, retryDelaySeconds: 0 },
  { name: ship.taskDefName, retryCount: 0, responseTimeoutSeconds: Number(leaseSeconds) },
]);
await metadata.registerWorkflowDef({
  name: "javascript_order",
  version: 1,
  tasks: [step("charge", { customer: "${workflow.input.customer}" }), step("ship", { receipt: "${charge.output.receipt}" })],
  outputParameters: { label: "${ship.output.label}" },
});

const id = await workflows.startWorkflow({ name: "javascript_order", input: { customer: "Zoë" } });
const manager = new TaskManager(client, [charge, ship]);
manager.startPolling();
let run;
do {
  await sleep(200);
  run = await workflows.getWorkflow(id, true);
} while (run.status === "RUNNING");
await manager.stopPolling();
client.stopBackgroundRefresh(); // its timer would keep the process alive

console.log(`started: ${id}`);
console.log(`read: ${run.status} ${run.tasks.length}`);
const { results } = await workflows.search(0, 10, "workflowType = 'javascript_order' AND status IN (COMPLETED)", "*");
for (const found of results) console.log(`found: ${found.workflowId}`);
