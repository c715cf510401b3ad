import { Anchor, CloseButton, Group, Stack, Text } from "@mantine/core";
import { IconPlayerPlay, IconRefresh } from "@tabler/icons-react";
import { path, plainly, type Schema, useApi, useLive } from "../api";
import { StartDialog } from "../runs/StartDialog";
import { useDialog } from "../ui/dialog";
import { Facts } from "../ui/Facts";
import { causeIn } from "../ui/format";
import { RunLink, runsPath, To } from "../ui/links";
import { Panel } from "../ui/Page";
import { Act } from "../ui/role";
import { Status } from "../ui/Status";
import { Elapsed, Time } from "../ui/Time";
import { useWorkflowNames } from "../ui/workflows";
import type { Cell, CurrentRun, Needs } from "./board";
import { RedoDialog } from "./RedoDialog";
import { t } from "./text";

/** The run's own page lists the rest. */
const WAITS = 5;

type Select = (cell?: Cell) => void;

function CellLink({ cell, onSelect, children }: { cell: Cell; onSelect: Select; children: string }) {
  return (
    <Anchor component="button" inherit mr={8} ta="left" onClick={() => onSelect(cell)}>
      {children}
    </Anchor>
  );
}

function Waits({ run, onSelect }: { run: CurrentRun; onSelect: Select }) {
  const { data = [], error } = useLive<Schema["Explanation"][]>(path`/workflow/${run.workflowId}/explain`);
  const leaves = data.filter(({ cause }) => cause !== "CHILD");
  return (
    <Stack component="section" aria-label={t("What it waits for")} gap={6}>
      {error?.message}
      {(leaves.length ? leaves : data).slice(0, WAITS).map(({ taskId, ref, detail, upstream }) => (
        <div key={taskId ?? detail}>
          {ref && <b>{ref}: </b>}
          {plainly(detail)}{" "}
          {upstream && !upstream.namespace && (
            <CellLink cell={{ workflow: upstream.workflowName, partition: upstream.partition }} onSelect={onSelect}>
              {t("Go to {{workflow}}", { workflow: upstream.workflowName })}
            </CellLink>
          )}
        </div>
      ))}
    </Stack>
  );
}

function Reason({ run }: { run: CurrentRun }) {
  const { data } = useApi<Schema["Outline"]>(path`/workflow/${run.workflowId}/outline`);
  return <Text inherit>{causeIn(data?.reasonForIncompletion)}</Text>;
}

interface Props {
  cell: Cell;
  run?: CurrentRun;
  graph: Needs[];
  onSelect: Select;
}

/** What is known of one workflow and partition, and what can be done about it. */
export function Detail({ cell, run, graph, onSelect }: Props) {
  const { open } = useDialog();
  const { workflow, partition } = cell;
  const names = useWorkflowNames();
  const isUnknown = !run && names.length > 0 && !names.includes(workflow);
  const linksTo = (names: string[] = []) =>
    names.length > 0 &&
    names.map((name) => (
      <CellLink key={name} cell={{ workflow: name, partition }} onSelect={onSelect}>
        {name}
      </CellLink>
    ));
  return (
    <Panel title={`${workflow} ${partition}`} actions={<CloseButton aria-label={t("Close")} onClick={() => onSelect()} />}>
      <Stack p="md" fz="sm" className="wrap">
        <Group gap="xs">
          {run ? <Status value={run.status} /> : isUnknown ? t("This namespace has no such workflow.") : t("No run")}
          {run?.stale && <Status value="STALE" />}
        </Group>
        {run?.stale && (
          <Text inherit>{t("A run that it was built on has since been replaced or reopened, or is stale itself.")}</Text>
        )}
        {run && !run.endTime && <Waits key={run.workflowId} run={run} onSelect={onSelect} />}
        {run?.endTime && run.status !== "COMPLETED" && <Reason key={run.endTime} run={run} />}
        <Facts
          items={{
            [t("Run")]: run && <RunLink id={run.workflowId} />,
            [t("Started")]: run && <Time value={run.startTime} />,
            [t("Took")]: run && <Elapsed from={run.startTime} to={run.endTime} />,
            [t("Needs")]: linksTo(graph.find(({ workflowName }) => workflowName === workflow)?.needs),
            [t("Needed by")]: linksTo(
              graph.filter(({ needs }) => needs.includes(workflow)).map(({ workflowName }) => workflowName),
            ),
          }}
        />
        <Group justify="space-between">
          {run ? (
            <Act icon={IconRefresh} onClick={() => open(<RedoDialog {...cell} />)}>
              {t("Redo")}
            </Act>
          ) : (
            <Act icon={IconPlayerPlay} onClick={() => open(<StartDialog {...cell} />)}>
              {t("Start a run")}
            </Act>
          )}
          <To to={runsPath({ workflow, partition })}>{t("All its runs")}</To>
        </Group>
      </Stack>
    </Panel>
  );
}
