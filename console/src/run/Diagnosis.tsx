import { Anchor, Box, Text } from "@mantine/core";
import { type ReactNode, useState } from "react";
import { plainly, type Schema } from "../api";
import { partitionPath } from "../partitions/links";
import { queuePath, workersPath } from "../queues/links";
import { useDialog } from "../ui/dialog";
import { causeIn, formatCount, humanize } from "../ui/format";
import { runPath, To } from "../ui/links";
import { Act } from "../ui/role";
import { statusLook } from "../ui/Status";
import { Ago } from "../ui/Time";
import { CompleteDialog } from "./dialogs";
import { culpritOf, isOpen, type Outline } from "./outline";
import { useSelection } from "./selection";
import { rich, t } from "./text";
import { failedUndoings } from "./undoing";
import { plainRef, useWaits } from "./waits";

type Explanation = Schema["Explanation"];

/** The causes that someone can do something about come first. */
const headings = new Map([
  ["PAUSED", t("Paused")],
  ["UNDOING", t("Winding down")],
  ["NO_POLLER", t("No worker")],
  ["QUEUE_PAUSED", t("Queue paused")],
  ["DRAINED", t("Workers drained")],
  ["LIMIT", t("At a limit")],
  ["SIGNAL", t("Waiting for input")],
  ["UPSTREAM", t("Waiting for upstream")],
  ["BACKOFF", t("Delayed")],
  ["TIMER", t("On a timer")],
  ["QUEUED", t("Queued")],
  ["RUNNING", t("Working")],
  ["CHILD", t("Waiting for others")],
]);
const QUEUE_TROUBLE = ["NO_POLLER", "QUEUE_PAUSED"];

function Banner({ color, label, children }: { color: string; label: string; children: ReactNode }) {
  return (
    <Box
      component="section"
      aria-label={label}
      className="panel diagnosis"
      style={{ "--tone": `var(--mantine-color-${color}-6)` }}
    >
      {children}
    </Box>
  );
}

function Wait({ run, wait, others }: { run: Outline; wait: Explanation; others?: ReactNode }) {
  const { open } = useDialog();
  const { select } = useSelection();
  const { workflowId, ref, taskId, taskType = "", cause, detail, until, upstream } = wait;
  const here = workflowId === run.workflowId;
  return (
    <div className="cause">
      <b>{headings.get(cause) ?? cause}</b>
      <Text inherit className="wrap">
        {ref && here && (
          <Anchor component="button" inherit mr={6} onClick={() => select(plainRef(ref))}>
            {ref}
          </Anchor>
        )}
        {!here && (
          <To to={runPath(workflowId, { step: ref && plainRef(ref) })} mr={6}>
            {ref ? t("{{ref}}, in a child run", { ref }) : t("A child run")}
          </To>
        )}
        {others}
        {(ref || !here) && <span className="dim">· </span>}
        {plainly(detail)}
      </Text>
      {until && <span className="dim figure">{rich("ends {{when}}", { when: <Ago value={until} /> })}</span>}
      {QUEUE_TROUBLE.includes(cause) && <To to={queuePath(taskType)}>{t("See the queue")}</To>}
      {cause === "DRAINED" && <To to={workersPath(taskType)}>{t("See the workers")}</To>}
      {upstream && !upstream.namespace && (
        <To to={partitionPath(upstream.workflowName, upstream.partition)}>{t("See the partition")}</To>
      )}
      {taskId && ["WAIT", "HUMAN"].includes(taskType) && (
        <Act
          size="compact-sm"
          aria-label={t("Complete {{name}}", { name: ref })}
          onClick={() => open(<CompleteDialog taskId={taskId} />)}
        >
          {t("Complete")}
        </Act>
      )}
    </div>
  );
}

/** Tasks of one type that wait for one cause: the first, and on request the rest. */
function Alike({ run, waits, partial }: { run: Outline; waits: Explanation[]; partial: boolean }) {
  const [expanded, expand] = useState(false);
  const count = formatCount(waits.length - 1);
  const more = partial ? t("and at least {{count}} more", { count }) : t("and {{count}} more", { count });
  const others = waits.length > 1 && (
    <Anchor
      component="button"
      inherit
      c="dimmed"
      underline="always"
      mr={6}
      aria-expanded={expanded}
      onClick={() => expand(!expanded)}
    >
      {more}
    </Anchor>
  );
  return (expanded ? waits : waits.slice(0, 1)).map((wait, index) => (
    <Wait key={wait.taskId ?? wait.workflowId + wait.detail} run={run} wait={wait} others={index === 0 && others} />
  ));
}

function Waits({ run }: { run: Outline }) {
  const { data = [], error } = useWaits(run);
  if (error) {
    return (
      <Banner color="gray" label={t("What it waits for")}>
        <div className="cause">
          <b>{t("What it waits for is not known")}</b>
          <Text inherit className="wrap">
            {error.message}
          </Text>
        </div>
      </Banner>
    );
  }
  const rank = ({ cause }: Explanation) => [...headings.keys()].indexOf(cause);
  const leaves = data.filter(({ cause }) => cause !== "CHILD");
  const sorted = (leaves.length ? leaves : data).toSorted((a, b) => rank(a) - rank(b));
  const groups = [...Map.groupBy(sorted, ({ cause, taskType }) => `${cause} ${taskType}`)];
  const worst = sorted[0]?.cause;
  if (!worst) return null;
  const color = worst === "PAUSED" ? "yellow" : sorted.some(({ cause }) => QUEUE_TROUBLE.includes(cause)) ? "orange" : "blue";
  return (
    <Banner color={color} label={t("What it waits for")}>
      {groups.map(([key, waits]) => (
        <Alike key={key} run={run} waits={waits} partial={data.some(({ truncated }) => truncated)} />
      ))}
    </Banner>
  );
}

/** Says why a run is not moving, or why it ended badly. */
export function Diagnosis({ run }: { run: Outline }) {
  const { select } = useSelection();
  if (isOpen(run) || run.compensation === "RUNNING") return <Waits run={run} />;
  if (run.status === "COMPLETED") return null;
  const culprit = culpritOf(run);
  const status = humanize(run.status);
  const task = culprit && (
    <Anchor component="button" inherit onClick={() => select(culprit.ref)}>
      {culprit.ref}
    </Anchor>
  );
  return (
    <Banner color={statusLook(run.status).color} label={t("Why it ended")}>
      <div className="cause">
        <b className="wrap">{task ? rich("{{status}} at {{task}}", { status, task }) : status}</b>
        <Text inherit className="wrap" title={run.reasonForIncompletion}>
          {causeIn(run.reasonForIncompletion) || t("No reason was given.")}
        </Text>
      </div>
    </Banner>
  );
}

/** Names what is left to mend by hand. */
export function FailedUndoings({ run }: { run: Outline }) {
  const { select } = useSelection();
  if (run.compensation !== "FAILED") return null;
  const failed = failedUndoings(run);
  return (
    <Banner color="red" label={t("What was not undone")}>
      {failed.map(({ ref, newest }) => (
        <div key={ref} className="cause">
          <b>{t("Undo failed")}</b>
          <Text inherit className="wrap">
            <Anchor component="button" inherit mr={6} onClick={() => select(ref)}>
              {ref}
            </Anchor>
            {causeIn(newest.reasonForIncompletion)}
          </Text>
        </div>
      ))}
      {failed.length === 0 && (
        <div className="cause">
          <b>{t("Undo failed")}</b>
          <Text inherit>{t("A child run was not undone, or the run was terminated while it was being undone.")}</Text>
        </div>
      )}
    </Banner>
  );
}
