import "./partitions.css";
import { Group, SegmentedControl, Text } from "@mantine/core";
import { IconGridDots, IconSearch } from "@tabler/icons-react";
import { lazy, Suspense, useCallback, useMemo, useRef, useState } from "react";
import { listing, useApi } from "../api";
import { TextFilter, useUrlState } from "../ui/filters";
import { Page } from "../ui/Page";
import { matcher } from "../ui/search";
import { Empty, Loaded, Loading } from "../ui/states";
import { boardOf, type Cell, daysAgo, type Needs, useCurrentRuns } from "./board";
import { Grid } from "./Grid";
import { Legend } from "./Mark";
import { t } from "./text";

const Web = lazy(() => import("./Web"));
const Detail = lazy(async () => ({ default: (await import("./Detail")).Detail }));

const NIGHTS = 90;
const NO_NEEDS: Needs[] = [];
const views = [
  { value: "grid", label: t("Grid") },
  { value: "graph", label: t("Graph") },
];

export default function Partitions() {
  const url = useUrlState();
  const [workflow, partition] = [url.get("workflow"), url.get("partition")];
  const [text, from, to] = [url.get("text"), url.get("from"), url.get("to")];
  const selected = workflow && partition ? { workflow, partition } : undefined;
  const isGraph = url.get("view") === "graph";

  // Without bounds it shows the last nights, and reaches back to a partition that is selected before those.
  const [earliest, setEarliest] = useState(() => daysAgo(NIGHTS));
  if (partition && partition < earliest) setEarliest(partition);
  const bounded = Boolean(from || to);
  const current = useCurrentRuns(bounded ? from : earliest, to, !bounded);
  const graph = useApi<Needs[]>("/partitions/graph", undefined, listing).data ?? NO_NEEDS;

  const board = useMemo(() => current.data && boardOf(current.data, graph), [current.data, graph]);
  const shown = useMemo(() => {
    const matches = matcher(text);
    return board && { ...board, workflows: board.workflows.filter((name) => matches(name)) };
  }, [board, text]);
  const shownGraph = useMemo(() => {
    const matches = matcher(text);
    return graph
      .map((node) => (matches(node.workflowName) ? node : { ...node, needs: node.needs.filter((name) => matches(name)) }))
      .filter(({ needs }) => needs.length > 0);
  }, [graph, text]);

  // The same function every time, so that a selection draws only the rows that it changes.
  const setUrl = useRef(url.set);
  setUrl.current = url.set;
  const select = useCallback((cell?: Cell) => setUrl.current({ workflow: cell?.workflow, partition: cell?.partition }), []);

  function content() {
    if (!shown) return null;
    if (isGraph && shownGraph.length > 0) {
      const night = partition || (shown.partitions[0] ?? daysAgo(1));
      return (
        <Suspense fallback={<Loading />}>
          <Text size="xs" c="dimmed" px="md" pt="xs">
            {t("The marks are those of {{partition}}.", { partition: night })}
          </Text>
          <Web graph={shownGraph} board={shown} partition={night} selected={workflow} onSelect={select} />
        </Suspense>
      );
    }
    if (!isGraph && shown.workflows.length > 0 && shown.partitions.length > 0) {
      return <Grid board={shown} selected={selected} onSelect={select} />;
    }
    const nothing = isGraph ? t("No workflow awaits another") : t("No run has a partition");
    return (
      <Empty icon={IconGridDots} title={text || bounded ? t("Nothing matches") : nothing}>
        {t(
          "Give a run or a schedule a partition, such as a date. An AWAIT_WORKFLOW task then waits for another workflow's run of it.",
        )}
      </Empty>
    );
  }

  return (
    <Page
      fill
      title={t("Partitions")}
      actions={
        <SegmentedControl
          size="xs"
          data={views}
          value={isGraph ? "graph" : "grid"}
          onChange={(view) => url.set({ view: view === "graph" ? view : null })}
        />
      }
    >
      <Group gap="xs" role="search">
        <TextFilter name="text" label={t("Workflow")} leftSection={<IconSearch size={15} />} flex="1 1 200px" maw={320} />
        <TextFilter name="from" label={t("From partition")} w={150} />
        <TextFilter name="to" label={t("To partition")} w={150} />
        {board?.cut && (
          <Text size="sm" c="dimmed" role="status">
            {t("There is too much to show it all. Narrow the partitions.")}
          </Text>
        )}
      </Group>
      <div className="partitions">
        <div className="panel partitions-main">
          <Loaded query={current}>{content}</Loaded>
          <Legend />
        </div>
        {selected && board && (
          <Suspense>
            <Detail
              cell={selected}
              run={board.runs.get(selected.workflow)?.get(selected.partition)}
              graph={graph}
              onSelect={select}
            />
          </Suspense>
        )}
      </div>
    </Page>
  );
}
