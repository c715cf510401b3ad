import { Button, Checkbox, Group, Text } from "@mantine/core";
import { IconActivity, IconPlayerPlay, IconSearchOff } from "@tabler/icons-react";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, listing, type RunSummary, type SearchResult } from "../api";
import { Compensation } from "../ui/Compensation";
import { useDialog } from "../ui/dialog";
import { useUrlState } from "../ui/filters";
import { causeIn } from "../ui/format";
import { Labels, runPath, shortId, To } from "../ui/links";
import { Page, Panel } from "../ui/Page";
import { formatHits, Pager, usePage } from "../ui/Pager";
import { Act } from "../ui/role";
import { Status } from "../ui/Status";
import { Empty, Loaded } from "../ui/states";
import { type Column, DataTable, Under } from "../ui/Table";
import { Elapsed, Time } from "../ui/Time";
import { Bulk } from "./Bulk";
import { Filters } from "./Filters";
import { searchOf } from "./filter";
import { StartDialog } from "./StartDialog";
import { rich, t, tn } from "./text";

const columns: Column<RunSummary>[] = [
  {
    title: t("Status"),
    width: 148,
    cell: (run) => (
      <Group gap={4}>
        <Status value={run.status} />
        <Compensation value={run.compensation} />
      </Group>
    ),
  },
  {
    title: t("Run"),
    cell: (run) => (
      <>
        <To to={runPath(run.workflowId)} c="inherit" title={run.workflowId}>
          <Text component="bdi" inherit fw={550}>
            {run.workflowType}
          </Text>{" "}
          <span className="dim">
            v{run.version} · <span className="mono">{shortId(run.workflowId)}</span>
          </span>
        </To>
        <Under>{causeIn(run.reasonForIncompletion)}</Under>
      </>
    ),
  },
  { title: t("Correlation id"), width: 170, cell: (run) => <span title={run.correlationId}>{run.correlationId}</span> },
  { title: t("Labels"), width: 220, cell: (run) => <Labels labels={run.labels} /> },
  { title: t("Started"), width: 150, cell: (run) => <Time value={run.startTime} /> },
  {
    title: t("Duration"),
    width: 116,
    right: true,
    cell: (run) => <Elapsed from={Date.parse(run.startTime)} to={run.endTime ? Date.parse(run.endTime) : undefined} />,
  },
];

function Results() {
  const url = useUrlState();
  const page = usePage();
  const filter = url.params.toString();
  const [selection, setSelection] = useState({ filter, ids: [] as string[] });
  const chosen = selection.filter === filter ? selection.ids : [];
  const choose = (ids: string[]) => setSelection({ filter, ids });
  const runs = useQuery({
    ...listing,
    queryKey: ["runs", filter],
    queryFn: ({ signal }) => {
      const { route, ...search } = searchOf(url.params, Date.now());
      return api.get<SearchResult<RunSummary>>(route, { ...page, ...search }, signal);
    },
    // Rows must not move while they are being picked.
    refetchInterval: chosen.length === 0 && listing.refetchInterval,
  });

  const shown = runs.data?.results.map((run) => run.workflowId) ?? [];
  const picked = runs.data?.results.filter((run) => chosen.includes(run.workflowId)) ?? [];
  // The last filter's rows stay up while the next load. One that was picked then would stay picked out of sight.
  const outdated = runs.isPlaceholderData;
  const picker: Column<RunSummary> = {
    title: t("Select"),
    width: 44,
    head: (
      <Checkbox
        size="xs"
        aria-label={t("Select all on this page")}
        disabled={outdated}
        checked={chosen.length > 0}
        indeterminate={chosen.length > 0 && chosen.length < shown.length}
        onChange={() => choose(chosen.length ? [] : shown)}
      />
    ),
    cell: ({ workflowId: id }) => (
      <Checkbox
        size="xs"
        aria-label={t("Select run {{id}}", { id })}
        disabled={outdated}
        checked={chosen.includes(id)}
        onChange={() => choose(chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id])}
      />
    ),
  };
  const empty = filter ? (
    <Empty
      icon={IconSearchOff}
      title={t("No run matches")}
      action={
        <Button variant="default" onClick={url.clear}>
          {t("Show all runs")}
        </Button>
      }
    >
      {!url.get("queue") && t("A workflow, correlation id or label must match in full. Write * for any text, as in order*.")}
    </Empty>
  ) : (
    <Empty icon={IconActivity} title={t("No runs yet")}>
      {rich("Start one here, or try the examples on the {{overview}}.", { overview: <To to="/">{t("overview")}</To> })}
    </Empty>
  );
  return (
    <Panel>
      <Loaded query={runs}>
        {({ results, totalHits }) => (
          <>
            {totalHits > 0 && (
              <Group className="panel-head" justify="space-between">
                <Text size="sm" fw={550} role="status">
                  {picked.length
                    ? t("{{count}} selected", { count: picked.length })
                    : tn(totalHits, "{{hits}} run", "{{hits}} runs", { hits: formatHits(totalHits) })}
                </Text>
                {picked.length > 0 && <Bulk runs={picked} onDone={choose} />}
              </Group>
            )}
            <DataTable
              rows={results}
              rowKey={(run) => run.workflowId}
              columns={[picker, ...columns]}
              empty={empty}
              minWidth={1020}
            />
            <Pager total={totalHits} />
          </>
        )}
      </Loaded>
    </Panel>
  );
}

export default function Runs() {
  const { open } = useDialog();
  const workflow = useUrlState().get("workflow");
  const start = (
    <Act variant="filled" icon={IconPlayerPlay} onClick={() => open(<StartDialog workflow={workflow} />)}>
      {t("Start a run")}
    </Act>
  );
  return (
    <Page title={t("Runs")} actions={start}>
      <Filters />
      <Results />
    </Page>
  );
}
