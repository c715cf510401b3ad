import assert from "node:assert/strict";
import { test } from "node:test";
import { plainly } from "../src/api/plain";
import { isResultOf } from "../src/api/stored";
import { rename } from "../src/definitions/document/rename";
import { type Step, stepsOf } from "../src/definitions/document/steps";
import { parseSeconds, parseWhole } from "../src/form/amounts";
import { membersOf, parse, print } from "../src/form/json";
import { reshape, shapes } from "../src/form/shapes";
import { t, tn } from "../src/ui/text";
import { task } from "./definitions-fixtures";

test("a number or a duration is read whole, or not at all", () => {
  const taken = { "90": 90, "5m": 300, "1h 30m": 5400, "1h30m15s": 5415, "1.5 H": 5400, "2 days": 172_800, "５分钟": 300 };
  for (const [text, seconds] of Object.entries(taken)) assert.equal(parseSeconds(text), seconds, text);
  for (const text of ["", "86,400", "19,99", "1 000", "1.5", "0.5s", "1.000s", "5ms", "1h 30", "m", "1e3", "9007199254740993"]) {
    assert.deepEqual([parseSeconds(text), parseWhole(text)], [undefined, undefined], text);
  }
});

test("a change of type keeps the value, or is not offered", () => {
  const cases = [
    ['"{\\"a\\":1}"', "Object", '{"a":1}'],
    ['"[1,2,3]"', "List", "[1,2,3]"],
    ["[1,2,3]", "Text", '"[1,2,3]"'],
    ['{"a":1}', "List", '[{"a":1}]'],
    ['[{"a":1}]', "Object", '{"a":1}'],
    ['"9007199254740993"', "Number", "9007199254740993"],
    ['""', "Object", "{}"],
    ["0", "Yes/no", "false"],
    ['"19,99"', "Number"],
    ["[1,2,3]", "Object"],
    ['{"a":1}', "Null"],
    ['"yes"', "Yes/no"],
  ];
  for (const [from = "", name, want] of cases) {
    const result = reshape(parse(from), shapes.find((shape) => shape.name === name) ?? assert.fail());
    assert.equal(result === undefined ? result : print(result), want, `${from} as ${name}`);
  }
});

test("renaming a task outside a loop leaves the loop's input of the same name", () => {
  const loop = (root: string) =>
    task("loop", "DO_WHILE", { inputParameters: { count: `\${${root}.output.n}` }, loopCondition: "$.loop.iteration < $.count" });
  const doc = membersOf({ tasks: [task("count"), loop("count")] });
  assert.deepEqual(JSON.parse(print(rename(doc, stepsOf(doc)[0] as Step, "total"))).tasks[1], loop("total"));
});

test("a write is recognised in what it left, and another's is not", () => {
  const opened = { name: "a", cron: "1", note: "n" };
  assert(isResultOf({ name: "a", cron: "2", note: "n", retries: 3, updateTime: 7 }, { ...opened, cron: "2" }, opened));
  assert(!isResultOf({ ...opened, cron: "3" }, { ...opened, cron: "2" }, opened));
  assert(!isResultOf({ ...opened, paused: true }, { name: "a", cron: "1" }, opened));
});

test("messages lose the API's names and epoch times, but keep the user's words", () => {
  const message = plainly('scheduleEndTime 1800000000000 of "zoneId" is before ${workflow.workflowId} in run-1800000000000');
  assert.match(message, /^end time .*2027.* of "zoneId" is before \$\{workflow.workflowId\} in run-1800000000000$/);
  assert.equal(t("{{a}} {{b}}", { a: "{{b}} $t(x) $& <i>", b: "2" }), "{{b}} $t(x) $& <i> 2");
  assert.deepEqual(
    [1, 2].map((count) => tn(count, "{{count}} run", "{{count}} runs")),
    ["1 run", "2 runs"],
  );
});
