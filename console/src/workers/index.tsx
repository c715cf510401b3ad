import { Group, SegmentedControl, Text } from "@mantine/core";
import { IconArrowBackUp, IconPlayerPause, IconPlayerPlay, IconRobot, IconSearch } from "@tabler/icons-react";
import { api, listing, path, type Schema, useAction, useApi } from "../api";
import { useDialog } from "../ui/dialog";
import { TextFilter, useUrlState } from "../ui/filters";
import { formatDuration } from "../ui/format";
import { Page, Panel } from "../ui/Page";
import { Pager, usePage } from "../ui/Pager";
import { Act } from "../ui/role";
import { Status } from "../ui/Status";
import { matcher } from "../ui/search";
import { Empty, Loaded } from "../ui/states";
import { CellButton, type Column, Count, DataTable, Under } from "../ui/Table";
import { Ago } from "../ui/Time";
import { HeldDialog, ReleaseDialog } from "./dialogs";
import { t } from "./text";

type Worker = Schema["Worker"];

/** The server lists by id, and a sort keeps that order among equals. */
const orders = new Map<string, (worker: Worker) => number>([
  ["held", ({ held }) => held],
  ["slow", ({ p95Ms }) => p95Ms ?? -1],
  ["failed", ({ failed }) => failed],
]);

const duration = (millis?: number) =>
  millis === undefined ? <span className="dim">–</span> : <span className="figure">{formatDuration(millis)}</span>;

function Held({ worker }: { worker: Worker }) {
  const { open } = useDialog();
  if (worker.held === 0) return <Count value={0} />;
  return (
    <Group justify="flex-end">
      <CellButton onClick={() => open(<HeldDialog worker={worker} />)}>
        <u title={t("Show the tasks that it holds")}>
          <Count value={worker.held} />
        </u>
      </CellButton>
    </Group>
  );
}

function Actions({ worker }: { worker: Worker }) {
  const { open } = useDialog();
  const { workerId: id, drained, held } = worker;
  const toggle = useAction(() => api.put(path`/workers/${id}/${drained ? "resume" : "drain"}`), {
    done: drained ? t("Resumed {{id}}.", { id }) : t("Drained {{id}}. It keeps the tasks that it holds.", { id }),
  });
  const verb = drained ? t("Resume") : t("Drain");
  return (
    <Group gap="xs" justify="flex-end" wrap="nowrap">
      <Act
        size="xs"
        miw={96}
        icon={drained ? IconPlayerPlay : IconPlayerPause}
        aria-label={`${verb} ${id}`}
        onClick={toggle.mutate}
      >
        {verb}
      </Act>
      <Act
        size="xs"
        icon={IconArrowBackUp}
        aria-label={`${t("Release")} ${id}`}
        barred={held === 0 && t("It holds no task.")}
        onClick={() => open(<ReleaseDialog worker={worker} />)}
      >
        {t("Release")}
      </Act>
    </Group>
  );
}

const columns: Column<Worker>[] = [
  {
    title: t("Worker"),
    cell: ({ workerId, taskTypes }) => (
      <>
        <Text inherit fw={550} className="clip" title={workerId}>
          {workerId}
        </Text>
        <Under>{taskTypes.join(", ")}</Under>
      </>
    ),
  },
  { title: t("Status"), width: 110, cell: ({ drained }) => <Status value={drained ? "DRAINED" : "ACTIVE"} /> },
  { title: t("Holds"), width: 70, right: true, cell: (worker) => <Held worker={worker} /> },
  { title: t("Completed"), width: 100, right: true, cell: ({ completed }) => <Count value={completed} /> },
  { title: t("Failed"), width: 70, right: true, cell: ({ failed }) => <Count value={failed} /> },
  { title: t("Median"), width: 92, right: true, cell: ({ p50Ms }) => duration(p50Ms) },
  { title: "p95", width: 92, right: true, cell: ({ p95Ms }) => duration(p95Ms) },
  { title: t("Last seen"), width: 124, right: true, cell: ({ lastSeen }) => <Ago value={lastSeen} /> },
  { title: t("Actions"), head: null, width: 248, right: true, cell: (worker) => <Actions worker={worker} /> },
];

export default function Workers() {
  const workers = useApi<Worker[]>("/workers", undefined, listing);
  const url = useUrlState();
  const { start, size } = usePage();
  const text = url.get("text");
  const matches = matcher(text);
  const weight = orders.get(url.get("sort"));
  return (
    <Page
      title={t("Workers")}
      description={t("Counts and times are those of the last 15 minutes.")}
      actions={
        <>
          <SegmentedControl
            aria-label={t("Order")}
            value={weight ? url.get("sort") : "id"}
            onChange={(sort) => url.set({ sort: orders.has(sort) ? sort : null })}
            data={[
              { value: "id", label: t("By id") },
              { value: "held", label: t("Busiest") },
              { value: "slow", label: t("Slowest") },
              { value: "failed", label: t("Most failures") },
            ]}
          />
          <TextFilter name="text" label={t("Worker or task type")} leftSection={<IconSearch size={15} />} />
        </>
      }
    >
      <Panel>
        <Loaded query={workers}>
          {(all) => {
            const rows = all.filter(({ workerId, taskTypes }) => matches(workerId, ...taskTypes));
            if (weight) rows.sort((a, b) => weight(b) - weight(a));
            return (
              <>
                <DataTable
                  rows={rows.slice(start, start + size)}
                  rowKey={({ workerId }) => workerId}
                  columns={columns}
                  minWidth={1040}
                  empty={
                    <Empty icon={IconRobot} title={text ? t("No worker matches") : t("No workers yet")}>
                      {t("A worker shows here while it holds a task, and for 15 minutes after it has polled.")}
                    </Empty>
                  }
                />
                <Pager total={rows.length} />
              </>
            );
          }}
        </Loaded>
      </Panel>
    </Page>
  );
}
