import assert from "node:assert/strict";
import { test } from "node:test";
import { referencesFor } from "../src/definitions/document/references";
import { type Step, stepsOf } from "../src/definitions/document/steps";
import { operatorsOf } from "../src/definitions/editor/templates";
import { mainFields, moreFields } from "../src/definitions/fields/taskFields";
import type { TaskType } from "../src/definitions/fields/taskTypes";
import { membersOf, print } from "../src/form/json";

/** A type that only the server's table knows. */
const fax = (within?: string): TaskType[] => [
  {
    type: "FAX",
    class: "OUTGOING",
    since: 1,
    form: {
      title: "Fax",
      summary: "Sends a fax",
      ref: "fax",
      within,
      inputs: [
        { key: "number", label: "Number", required: true },
        { key: "quality", label: "Quality", control: "select", options: ["draft", "fine"], initial: "fine" },
      ],
      outputs: ["pages"],
    },
  },
];

for (const within of [undefined, "fax_request"]) {
  test(`a new type gets a palette entry and a form, ${within ? "inside one input" : "as inputs of their own"}`, () => {
    const types = fax(within);
    const entry = operatorsOf(types)[0]?.[1].find(({ type }) => type === "FAX") ?? assert.fail("it is not in the palette");
    assert.deepEqual([entry.label, entry.help], ["Fax", "Sends a fax"]);
    const task = JSON.parse(print(entry.tasks[0] ?? null));
    assert.deepEqual(task.inputParameters, within ? { [within]: { quality: "fine" } } : { quality: "fine" });

    const doc = membersOf({ name: "w", tasks: [task] });
    const step = stepsOf(doc)[0] as Step;
    const inside = ["inputParameters", within].filter(Boolean).join(".");
    assert.deepEqual(
      mainFields(doc, step, { types, tasks: [], workflows: [] }).map(({ label, control, at }) => [label, control, at.join(".")]),
      [
        ["Number", "expression", `${inside}.number`],
        ["Quality", "select", `${inside}.quality`],
      ],
    );
    assert(moreFields(step, types).some(({ at }) => at[0] === "asyncComplete"));
    assert(referencesFor(doc, undefined, () => [], types).some(({ path }) => path === "fax.output.pages"));
  });
}
