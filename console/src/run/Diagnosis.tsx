import { Anchor, Box, Group, Stack, Text } from "@mantine/core";
import type { ReactNode } from "react";
import { path, queryString, useLive } from "../api";
import { useDialog } from "../ui/dialog";
import { causeIn, formatCount } from "../ui/format";
import { runPath, To } from "../ui/links";
import { Act } from "../ui/role";
import { statusLook } from "../ui/Status";
import { Ago } from "../ui/Time";
import { CompleteDialog } from "./dialogs";
import { culpritOf, isOpen, type Outline } from "./outline";
import { useSelection } from "./selection";

interface Explanation {
  workflowId: string;
  ref?: string;
  taskId?: string;
  taskType?: string;
  cause: string;
  detail: string;
  until?: number;
  truncated?: boolean;
}

/** The causes that someone can do something about come first. */
const headings = new Map([
  ["PAUSED", "Paused"],
  ["NO_POLLER", "No worker"],
  ["QUEUE_PAUSED", "Queue paused"],
  ["LIMIT", "At a limit"],
  ["SIGNAL", "Waiting for input"],
  ["BACKOFF", "Delayed"],
  ["TIMER", "On a timer"],
  ["QUEUED", "Queued"],
  ["RUNNING", "Working"],
  ["CHILD", "Waiting for others"],
]);
const QUEUE_TROUBLE = ["NO_POLLER", "QUEUE_PAUSED"];
const SHOWN = 3;

function Banner({ color, label, children }: { color: string; label: string; children: ReactNode }) {
  return (
    <Box
      component="section"
      aria-label={label}
      className="panel diagnosis"
      style={{ "--tone": `var(--mantine-color-${color}-6)` }}
    >
      <Stack gap={4}>{children}</Stack>
    </Box>
  );
}

const plainRef = (name: string) => name.replace(/(__\d+)+$/, "");

function Wait({ run, alike, partial }: { run: Outline; alike: Explanation[]; partial: boolean }) {
  const { open } = useDialog();
  const { select } = useSelection();
  const { workflowId, ref, taskId, taskType = "", cause, detail, until } = alike[0] as Explanation;
  const here = workflowId === run.workflowId;
  return (
    <Group gap="xs" wrap="nowrap" fz="sm" mih={26}>
      <Text inherit fw={600} flex="none" miw={116}>
        {headings.get(cause) ?? cause}
      </Text>
      <Text inherit className="clip" flex={1} title={detail}>
        {ref && here && (
          <Anchor component="button" inherit mr={6} onClick={() => select(plainRef(ref))}>
            {ref}
          </Anchor>
        )}
        {!here && (
          <To to={runPath(workflowId, { step: ref && plainRef(ref) })} mr={6}>
            {ref ? `${ref}, in a child run` : "A child run"}
          </To>
        )}
        {alike.length > 1 && `and ${partial ? "at least " : ""}${formatCount(alike.length - 1)} more `}
        {(ref || !here) && <span className="dim">· </span>}
        {detail}
      </Text>
      {until && (
        <span className="dim figure">
          ends <Ago value={until} />
        </span>
      )}
      {QUEUE_TROUBLE.includes(cause) && (
        <To to={`/queues${queryString({ text: taskType })}`} flex="none">
          See the queue
        </To>
      )}
      {here && taskId && ref && ["WAIT", "HUMAN"].includes(taskType) && (
        <Act
          size="compact-sm"
          flex="none"
          aria-label={`Complete ${ref}`}
          onClick={() => open(<CompleteDialog run={run} taskId={taskId} name={ref} />)}
        >
          Complete
        </Act>
      )}
    </Group>
  );
}

function Waits({ run }: { run: Outline }) {
  const { data = [] } = useLive<Explanation[]>(path`/workflow/${run.workflowId}/explain`);
  const rank = ({ cause }: Explanation) => [...headings.keys()].indexOf(cause);
  const leaves = data.filter(({ cause }) => cause !== "CHILD");
  const sorted = (leaves.length ? leaves : data).toSorted((a, b) => rank(a) - rank(b));
  const groups = [...Map.groupBy(sorted, ({ cause, taskType }) => `${cause} ${taskType}`)];
  const worst = sorted[0]?.cause;
  if (!worst) return null;
  const color = worst === "PAUSED" ? "yellow" : QUEUE_TROUBLE.includes(worst) ? "orange" : "blue";
  return (
    <Banner color={color} label="What it waits for">
      {groups.slice(0, SHOWN).map(([key, alike]) => (
        <Wait key={key} run={run} alike={alike} partial={data.some(({ truncated }) => truncated)} />
      ))}
    </Banner>
  );
}

/** Says why a run is not moving, or why it ended badly. */
export function Diagnosis({ run }: { run: Outline }) {
  const { select } = useSelection();
  if (isOpen(run)) return <Waits run={run} />;
  if (run.status === "COMPLETED") return null;
  const culprit = culpritOf(run);
  return (
    <Banner color={statusLook(run.status).color} label="Why it ended">
      <Group gap="sm" wrap="nowrap" fz="sm" align="baseline">
        <Text inherit fw={600} flex="none" maw="40%" className="clip">
          {run.status === "TERMINATED" ? "Terminated" : run.status === "FAILED" ? "Failed" : "Timed out"}
          {culprit && " at "}
          {culprit && (
            <Anchor component="button" inherit onClick={() => select(culprit.ref)}>
              {culprit.ref}
            </Anchor>
          )}
        </Text>
        <Text inherit lineClamp={3} className="wrap" title={run.reasonForIncompletion}>
          {causeIn(run.reasonForIncompletion) || "No reason was given."}
        </Text>
      </Group>
    </Banner>
  );
}
