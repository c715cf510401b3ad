import { Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { api, listing, type Schema } from "../api";
import { runsPath, To } from "../ui/links";
import { Panel } from "../ui/Page";
import { type Column, Count, DataTable } from "../ui/Table";
import { t, tn } from "./text";

type Row = Schema["WorkflowTokens"];

const counted = (title: string, count: (row: Row) => number): Column<Row> => ({
  title,
  width: 150,
  right: true,
  cell: (row) => <Count value={count(row)} />,
});

const columns: Column<Row>[] = [
  {
    title: t("Name"),
    cell: ({ name }) => (
      <To to={runsPath({ workflow: name })} c="inherit" fw={550}>
        {name}
      </To>
    ),
  },
  counted(t("Runs"), (row) => row.runs),
  counted(t("In prompts"), (row) => row.promptTokens),
  counted(t("In replies"), (row) => row.completionTokens),
  counted(t("Total"), (row) => row.totalTokens),
];

/** What models have used for the runs that started in the last so many milliseconds. It is absent where none is called. */
export function Tokens({ millis, workflowName }: { millis: number; workflowName: string }) {
  const { data } = useQuery({
    ...listing,
    queryKey: ["tokens", millis, workflowName],
    refetchInterval: 3 * listing.refetchInterval,
    queryFn: ({ signal }) => api.get<Schema["TokenStats"]>("/stats/tokens", { from: Date.now() - millis, workflowName }, signal),
  });
  if (!data?.totalTokens) return null;
  const total = (
    <Text size="sm" c="dimmed">
      {tn(data.totalTokens, "{{count}} token in all", "{{count}} tokens in all")}
    </Text>
  );
  return (
    <Panel title={t("Tokens")} actions={total}>
      <DataTable rows={data.workflows} rowKey={(row) => row.name} columns={columns} empty={null} />
    </Panel>
  );
}
