import { SegmentedControl } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { api, listing, type RunSummary, type SearchResult, type Stats, usePace } from "../api";
import { spans, UNSUCCESSFUL } from "../runs/filter";
import { useTyping, useUrlState } from "../ui/filters";
import { formatCount } from "../ui/format";
import { runsPath, To } from "../ui/links";
import { Page, Panel } from "../ui/Page";
import { Empty, Loaded } from "../ui/states";
import { type Column, Count, DataTable } from "../ui/Table";
import { WorkflowInput } from "../ui/workflows";
import { Attention } from "./Attention";
import { Charts } from "./Charts";
import { Tokens } from "./Tokens";
import { t } from "./text";
import { Welcome } from "./Welcome";

const POINTS = 60;
/** The span ends at the server's time. Without slack it would begin with a sliver of one more step. */
const SLACK_MILLIS = 2000;
type Row = Stats["workflows"][number];

function Workflows({ stats }: { stats: Stats }) {
  const counted = (
    title: string,
    count: (row: Row) => number,
    status: string,
    query?: string,
    color = "inherit",
  ): Column<Row> => ({
    title,
    width: 130,
    right: true,
    cell: (row) =>
      count(row) ? (
        <To to={runsPath({ workflow: row.name, status, query })} c={color} className="figure">
          {formatCount(count(row))}
        </To>
      ) : (
        <Count value={0} />
      ),
  });
  const ended = `endTime > ${stats.from}`;
  const columns: Column<Row>[] = [
    {
      title: t("Name"),
      cell: ({ name }) => (
        <To to={runsPath({ workflow: name })} c="inherit" fw={550}>
          {name}
        </To>
      ),
    },
    counted(t("Started"), (row) => row.started, "", `startTime > ${stats.from}`),
    counted(t("Open"), (row) => row.running, "RUNNING,PAUSED"),
    counted(t("Completed"), (row) => row.completed, "COMPLETED", ended),
    counted(t("Failed"), (row) => row.failed + row.timedOut, UNSUCCESSFUL, ended, "var(--mantine-color-red-text)"),
    counted(t("Terminated"), (row) => row.terminated, "TERMINATED", ended),
  ];
  return (
    <Panel title={t("Workflows")}>
      <DataTable
        rows={stats.workflows.toSorted((a, b) => b.started - a.started)}
        rowKey={(row) => row.name}
        columns={columns}
        empty={<Empty title={t("No run was open in this span")}>{t("Choose a longer one.")}</Empty>}
      />
    </Panel>
  );
}

export default function Overview() {
  const url = useUrlState();
  const span = url.get("span") || "1h";
  const millis = spans.find(({ value }) => value === span)?.millis ?? 3_600_000;
  const workflowName = url.get("workflow");
  const workflow = useTyping(workflowName, (text) => url.set({ workflow: text }));
  const pace = usePace();
  const overview = useQuery({
    ...listing,
    queryKey: ["overview", span, workflowName],
    refetchInterval: () => Math.max(listing.refetchInterval, pace.interval()),
    queryFn: ({ signal }) =>
      pace.timed(async () => {
        const query = { from: Date.now() - millis + SLACK_MILLIS, stepSeconds: millis / 1000 / POINTS, workflowName };
        const stats = await api.get<Stats>("/stats", query, signal);
        const unused =
          stats.workflows.length === 0 &&
          (await api.get<SearchResult<RunSummary>>("/workflow/search", { size: 0 })).totalHits === 0;
        return { stats, unused };
      }),
  });
  const controls = overview.data?.unused === false && (
    <>
      <WorkflowInput label={null} aria-label={t("Workflow")} placeholder={t("All workflows")} clearable {...workflow} />
      <SegmentedControl
        aria-label={t("Span of time")}
        data={spans.map(({ value }) => value)}
        value={span}
        onChange={(value) => url.set({ span: value })}
      />
    </>
  );
  return (
    <Page title={t("Overview")} actions={controls}>
      <Attention quiet={overview.data?.unused ?? !overview.error} />
      <Loaded query={overview}>
        {({ stats, unused }) =>
          unused ? (
            <Welcome />
          ) : (
            <>
              <Charts stats={stats} />
              <Workflows stats={stats} />
              <Tokens millis={millis} workflowName={workflowName} />
            </>
          )
        }
      </Loaded>
    </Page>
  );
}
