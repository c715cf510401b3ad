export const task = (ref: string, type = "SIMPLE", more: object = {}) => ({ name: ref, taskReferenceName: ref, type, ...more });

export const choose = (ref: string, decisionCases: object, defaultCase: object[] = []) =>
  task(ref, "SWITCH", { evaluatorType: "value-param", expression: "value", decisionCases, defaultCase });

/** A fork, and the JOIN that waits for the end of each branch. */
export const fork = (ref: string, ...forkTasks: { taskReferenceName: string }[][]) => [
  task(ref, "FORK_JOIN", { forkTasks }),
  task(`${ref}_join`, "JOIN", { joinOn: forkTasks.flatMap((branch) => branch.at(-1)?.taskReferenceName ?? []) }),
];

/** Every kind of nesting, some of it inside another. */
export const everything = [
  task("first"),
  choose("route", { a: [task("in_a")], empty: [], stop: [task("halt", "TERMINATE")] }, [task("fallback")]),
  ...fork("both", [task("left"), task("left_2")], [task("pages", "DO_WHILE", { loopOver: [task("page")] })]),
  task("shards", "FOR_EACH", { loopOver: [task("count"), task("store")] }),
  task("model", "DAG", {
    tasks: [
      task("staffing", "SIMPLE", { dependsOn: ["orders", "forecast"] }),
      task("orders"),
      task("forecast", "SIMPLE", { dependsOn: ["orders"] }),
      task("weather"),
    ],
  }),
  task("last"),
];
