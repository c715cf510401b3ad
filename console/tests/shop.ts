import { eventually, type Reply, type Server } from "./harness";

/** A small business to look at: orders, a nightly report in shards, refunds that need a person. */

export const task = (name: string, inputParameters = {}, more = {}) => ({
  name,
  taskReferenceName: name,
  inputParameters,
  ...more,
});
export const operator = (name: string, type: string, more = {}) => task(name, {}, { type, ...more });

const workflows = [
  {
    name: "order",
    labels: { team: "checkout" },
    tasks: [
      task("create_order", { customer: "${workflow.input.customer}" }),
      task("pay", { amount: "${workflow.input.amount}" }),
      operator("announce", "EVENT", { sink: "conductor:paid", inputParameters: { amount: "${workflow.input.amount}" } }),
      task("ship"),
    ],
  },
  { name: "invoice", tasks: [operator("number", "NOOP")] },
  {
    name: "refund",
    tasks: [
      operator("size", "SWITCH", {
        evaluatorType: "value-param",
        expression: "size",
        inputParameters: { size: "${workflow.input.size}" },
        decisionCases: { large: [operator("approve", "HUMAN")], small: [operator("auto_approve", "NOOP")] },
      }),
      operator("notify", "DO_WHILE", { loopCondition: "$.notify.iteration < 3", loopOver: [operator("remind", "NOOP")] }),
      operator("credit_note", "SUB_WORKFLOW", { subWorkflowParam: { name: "invoice" } }),
    ],
  },
  {
    name: "nightly_sales",
    labels: { team: "data" },
    tasks: [
      operator("load", "FORK_JOIN", { forkTasks: [[task("list_stores")], [task("fetch_rates")]] }),
      operator("loaded", "JOIN", { joinOn: ["list_stores", "fetch_rates"] }),
      operator("stores", "FOR_EACH", {
        inputParameters: { items: "${workflow.input.stores}", maxConcurrency: 8 },
        loopOver: [task("total_store", { store: "${stores.output.loopItem}" })],
      }),
      task("publish_report", { totals: "${stores.output.results}" }),
    ],
  },
  {
    name: "newsletter",
    tasks: [
      operator("readers", "FORK_JOIN_DYNAMIC", {
        inputParameters: { forkTaskName: "send_mail", forkTaskInputs: "${workflow.input.readers}" },
      }),
      operator("sent", "JOIN"),
    ],
  },
];

export async function openShop({ api }: Server) {
  const names = [
    "create_order",
    "pay",
    "ship",
    "risk_check",
    "list_stores",
    "fetch_rates",
    "total_store",
    "publish_report",
    "send_mail",
  ];
  await api(
    "POST",
    "/metadata/taskdefs",
    names.map((name) => ({ name, retryCount: name === "pay" ? 1 : 0, retryDelaySeconds: 0 })),
  );
  await api(
    "PUT",
    "/metadata/workflow",
    workflows.map((workflow) => ({ version: 1, ...workflow })),
  );
  await api("POST", "/event", {
    name: "invoice_paid_orders",
    event: "conductor:order:paid",
    condition: "$.amount > 0",
    active: true,
    actions: [{ action: "start_workflow", start_workflow: { name: "invoice", input: { amount: "${amount}" } } }],
  });
}

export const start = ({ api }: Server, name: string, input = {}, more = {}): Promise<string> =>
  api("POST", "/workflow", { name, input, ...more });

/** Acts as a worker for `count` tasks of a type. `fault` gives the reason why one fails, if it does. */
export async function work(
  { api }: Server,
  type: string,
  count = 1,
  fault: (input: Reply) => string | undefined = () => undefined,
) {
  const workerId = `${type.replaceAll("_", "-")}-7f9c`;
  for (let left = count; left > 0; ) {
    const tasks = await eventually(async () => {
      const batch = await api(
        "GET",
        `/tasks/poll/batch/${encodeURIComponent(type)}?count=${left}&timeout=1000&workerid=${encodeURIComponent(workerId)}`,
      );
      if (batch.length === 0) throw new Error(`no task of ${type} was offered`);
      return batch;
    });
    left -= tasks.length;
    const report = ({ taskId, workflowInstanceId, inputData }: Reply) => {
      const reason = fault(inputData);
      const logs = [`working on ${JSON.stringify(inputData)}`, reason ?? "done"].map((log) => ({ log, createdTime: Date.now() }));
      const result = reason
        ? { status: "FAILED", reasonForIncompletion: reason }
        : { status: "COMPLETED", outputData: inputData };
      return api("POST", "/tasks", { taskId, workflowInstanceId, workerId, logs, ...result });
    };
    await Promise.all(tasks.map(report));
  }
}

export const awaitStatus = ({ api }: Server, id: string, want: string) =>
  eventually(async () => {
    const { status } = await api("GET", `/workflow/${id}/status`);
    if (status !== want) throw new Error(`the run is ${status}, not ${want}`);
  });

export const BUSY = "the sales database refused the connection";
export const BAD_ROW = "row 1,204: the price is not a number";

/** Runs the nightly report over `count` stores, of which three fail. */
export async function failNight(server: Server, count: number) {
  const stores = Array.from({ length: count }, (_, index) => `store-${101 + index}`);
  const faults: Record<string, string> = { "store-103": BUSY, "store-107": BAD_ROW, "store-110": BUSY };
  const id = await start(server, "nightly_sales", { stores }, { correlationId: "2026-03-14", labels: { region: "华东" } });
  await work(server, "list_stores");
  await work(server, "fetch_rates");
  await work(server, "total_store", count, ({ store }) => faults[store]);
  await awaitStatus(server, id, "FAILED");
  return id;
}
