import assert from "node:assert/strict";
import { test } from "node:test";
import { changesBetween } from "../src/definitions/document/changes";
import { accepts, canDepend, canMove, duplicate, insert, move, remove, shift } from "../src/definitions/document/edits";
import { referencesFor } from "../src/definitions/document/references";
import { rename } from "../src/definitions/document/rename";
import { flowOf, type Step, stepAt, stepsOf } from "../src/definitions/document/steps";
import { type Members, membersOf, parse, print, setIn } from "../src/form/json";
import { openReference } from "../src/form/reference";
import { type Decoration, isTaken } from "../src/graph/decoration";
import type { Box } from "../src/graph/drawing";
import { layOut } from "../src/graph/layout";
import { matcher } from "../src/ui/search";
import { everything, fork, task } from "./definitions-fixtures";

const doc = membersOf({ name: "w", inputParameters: ["day"], tasks: everything });
const find = (within: Members, ref: string) => stepsOf(within).find((step) => step.ref === ref) as Step;
const read = (within: Members, ref: string) => JSON.parse(print(find(within, ref).task));
const refs = (within: Members) => stepsOf(within).map((step) => step.ref);
const draw = (within: Members) => layOut(flowOf(within.get("tasks")), { editing: true });
const slot = (within: Members, where: string) => draw(within).slots.find((one) => one.where === where) ?? assert.fail(where);

const overlap = (a: Box, b: Box) => a.x < b.x + b.width && b.x < a.x + a.width && a.y < b.y + b.height && b.y < a.y + a.height;

function assertApart(cards: (Box & { id: string })[]) {
  for (const [i, card] of cards.entries()) {
    assert.equal(cards.slice(0, i).find((other) => overlap(card, other))?.id, undefined, `something lies under ${card.id}`);
  }
}

test("JSON keeps its key order, its numbers and its odd keys", () => {
  const text = '{"b":1.0,"2":[9007199254740993,-0,1E400],"1":{"__proto__":{},"":null},"s":"\\"}{,:\\\\ 订单\\u0000","e":[]}';
  assert.equal(print(parse(text)), text);
  assert.equal(print(parse(print(parse(text), true))), text);
  assert.equal(print(setIn(parse(text), ["b"], true)), text.replace("1.0", "true"));
  assert.throws(() => parse('{"a":1,}'), SyntaxError);
});

test("a definition of any shape can be drawn", () => {
  const odd = [null, 7, { type: "SWITCH", decisionCases: [] }, { type: "FORK_JOIN", forkTasks: [1] }];
  const cycle = [task("a", "SIMPLE", { dependsOn: ["a", "b", "gone"] }), task("b", "SIMPLE", { dependsOn: ["a"] }), {}];
  const { cards } = draw(membersOf({ tasks: [...odd, task("dag", "DAG", { tasks: cycle })] }));
  assert.equal(cards.length, 10);
  assertApart(cards);
});

test("random edits keep refs unique, joins and dependencies whole, and cards apart", () => {
  let seed = 1;
  function pick<T>(items: T[]): T {
    seed = (seed * 48271) % 2147483647;
    return items[seed % items.length] as T;
  }
  let current = doc;
  for (let round = 0; round < 60; round++) {
    const [step, place] = [pick(stepsOf(current)), pick(draw(current).slots)];
    const before = refs(current);
    if (before.length > 40) current = remove(current, step).doc;
    else if (round % 4 === 0) current = duplicate(current, step).doc;
    else if (canMove(current, step, place)) {
      const moved = move(current, step, place);
      current = moved.doc;
      assert.deepEqual(refs(current).sort(), before.sort());
      if (step.type !== "JOIN") assert.equal(stepAt(current, moved.selected)?.ref, step.ref);
    }
    if (refs(current).length < 8) current = insert(current, draw(current).slots.at(-1) ?? place, everything.map(membersOf)).doc;

    assert.equal(new Set(refs(current)).size, refs(current).length);
    assertApart(draw(current).cards);
    for (const { ref, type, list, index } of stepsOf(current)) {
      const siblings = stepsOf(current).filter((other) => other.list === list);
      for (const need of read(current, ref).dependsOn ?? []) assert(siblings.some((other) => other.ref === need));
      if (type !== "FORK_JOIN") continue;
      const branches: { taskReferenceName: string }[][] = read(current, ref).forkTasks;
      const ends = branches.flatMap((branch) => branch.at(-1)?.taskReferenceName ?? []);
      assert.deepEqual(read(current, siblings[index + 1]?.ref ?? "").joinOn, ends, `round ${round}`);
    }
  }
});

test("a fork goes with its join, and never into a DAG or itself", () => {
  assert.deepEqual(refs(shift(doc, find(doc, "shards"), -1)?.doc ?? doc).slice(5, 9), ["shards", "count", "store", "both"]);
  assert(!refs(remove(doc, find(doc, "both_join")).doc).some((ref) => /both|left|page/.test(ref)));
  assert(!accepts(slot(doc, "as a new member of model"), "FORK_JOIN"));
  assert(!canMove(doc, find(doc, "both"), slot(doc, "after page")));
});

test("a branch that its join leaves out stays out", () => {
  const [forked] = fork("f", [task("a")], [task("background")]);
  const partial = membersOf({ tasks: [forked, task("j", "JOIN", { joinOn: ["a"] })] });
  const longer = insert(partial, slot(partial, "after background"), [membersOf(task("more"))]).doc;
  assert.deepEqual(read(longer, "j").joinOn, ["a"]);
  assert.deepEqual(read(insert(longer, slot(longer, "after a"), [membersOf(task("b"))]).doc, "j").joinOn, ["b"]);
});

test("a dependency cannot close a cycle", () => {
  assert(canDepend(doc, find(doc, "orders"), find(doc, "weather")));
  assert(!canDepend(doc, find(doc, "orders"), find(doc, "staffing")));
  assert(!canDepend(doc, find(doc, "orders"), find(doc, "first")));
});

test("what names a task follows its new ref, and nothing else does", () => {
  const naming = (ref: string, member: string) => ({
    tasks: [
      task("loop", "DO_WHILE", {
        loopCondition: `${member}.n < $.ab.n`,
        loopOver: [{ name: "a", taskReferenceName: ref }],
        inputParameters: { deep: [{ x: `\${${ref}.output} \${ab.output} $\${a.output} a.output` }] },
      }),
      task("child", "SUB_WORKFLOW", { subWorkflowParam: { workflowDefinition: { outputParameters: { x: `\${a.output}` } } } }),
      task("join", "JOIN", { joinOn: [ref, "ab"] }),
    ],
    outputParameters: { y: `\${workflow.input.\${${ref}.output.key}}` },
  });
  const before = membersOf(naming("a", "$['a']"));
  assert.deepEqual(JSON.parse(print(rename(before, find(before, "a"), "订单"))), naming("订单", "$.订单"));
});

test("completion offers only what has run by then", () => {
  const offered = (ref: string) =>
    referencesFor(doc, find(doc, ref), (name) => (name === "first" ? ["rows"] : []), []).map(({ path }) => path);
  const roots = (ref: string) => [...new Set(offered(ref).map((path) => path.split(".")[0]))];
  assert.deepEqual(roots("fallback"), ["workflow", "first"]);
  assert.deepEqual(offered("store").slice(0, 4), [
    "shards.output.loopItem",
    "shards.output.loopIndex",
    "workflow.input.day",
    "workflow.input",
  ]);
  assert(offered("store").includes("first.output.rows") && roots("store").includes("count"));
  assert(roots("forecast").includes("orders") && !roots("forecast").includes("weather"));
  assert(roots("last").includes("weather") && !roots("last").includes("count"));
  assert.deepEqual(openReference("to ${fir"), { from: 5, typed: "fir" });
  assert.equal(openReference("$${fir"), undefined);
});

test("a diff names the tasks that changed, and not those around them", () => {
  let next = remove(doc, find(doc, "weather")).doc;
  next = setIn(next, [...find(next, "page").path, "optional"], true);
  next = move(next, find(next, "first"), slot(next, "after in_a")).doc;
  next = insert(next, slot(next, "after count"), [membersOf(task("audit"))]).doc;
  assert.deepEqual(
    changesBetween(doc, next).map(({ ref, how }) => `${ref} ${how}`),
    ["first moved", "page changed", "audit added", "weather removed"],
  );
});

test("search ignores case, accents and width", () => {
  assert(matcher("ＥＴＬ cafe 对账")("etl_每日对账", "Café"));
  assert(!matcher("对帐")("每日对账"));
});

test("a run lights the case that it chose, even an empty one", () => {
  const { captions } = layOut(everything);
  const lit = (run: Record<string, Decoration>) =>
    captions.filter(({ wire }) => isTaken(wire, new Map(Object.entries(run)))).map(({ text }) => text);
  assert.deepEqual(lit({ route: { status: "COMPLETED", chosen: "empty" } }), ["empty"]);
  assert.deepEqual(lit({ route: { status: "COMPLETED", chosen: "?" }, fallback: { status: "SCHEDULED" } }), ["otherwise"]);
  assert.deepEqual(lit({ route: { status: "COMPLETED" }, in_a: { status: "FAILED" } }), ["a"]);
});

test("skills stand where they are attached, and a wide fork is one card", () => {
  const skills = [{ id: "early", before: "first" }, { id: "late", after: "route", tasks: [task("inner")] }, { id: "aside" }];
  const { cards } = layOut(everything, { skills });
  const order = cards.map((card) => card.ref).filter((ref) => /^(early|first|fallback|late.*|both)$/.test(ref));
  assert.deepEqual(order, ["early", "first", "fallback", "late", "late.inner", "both"]);
  assert.equal(cards.toSorted((a, b) => a.x - b.x).at(-1)?.ref, "aside");
  assertApart(cards);

  const wide = fork("wide", ...Array.from({ length: 500 }, (_, i) => [task(`b${i}`)]));
  assert.equal(layOut(wide, { unfolded: new Set() }).cards.length, 4);
  assert.equal(layOut(wide, { unfolded: new Set(["wide"]) }).cards.length, 504);
});
