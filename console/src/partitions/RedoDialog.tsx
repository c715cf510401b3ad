import { Checkbox, ScrollArea, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useState } from "react";
import { api, type Schema } from "../api";
import { FormDialog } from "../ui/dialog";
import { formatCount } from "../ui/format";
import { shortId } from "../ui/links";
import { Loading, Refusal } from "../ui/states";
import { type Column, DataTable } from "../ui/Table";
import type { Cell } from "./board";
import { t, tn } from "./text";

type Redone = Schema["RedoneRun"];

/** The preview lists no more runs than this. */
const LISTED = 200;

const columns: Column<Redone>[] = [
  { title: t("Workflow"), cell: ({ workflowName }) => workflowName },
  { title: t("Partition"), width: 150, cell: ({ partition }) => partition },
  { title: t("Replaces"), width: 110, cell: ({ replaces }) => <span className="mono">{shortId(replaces)}</span> },
];

export function RedoDialog({ workflow, partition }: Cell) {
  const [downstream, setDownstream] = useState(true);
  const request = { workflowName: workflow, partition, downstream };
  const preview = useQuery({
    queryKey: ["/partitions/redo", request],
    queryFn: () => api.post<Redone[]>("/partitions/redo", { ...request, dryRun: true }),
    gcTime: 0,
  });
  const runs = preview.data;
  return (
    <FormDialog
      title={t("Redo {{partition}} of {{workflow}}?", { workflow, partition })}
      verb={t("Redo")}
      size="lg"
      submit={() => api.post<Redone[]>("/partitions/redo", request)}
      done={({ length }) => tn(length, "Redoing {{count}} run.", "Redoing {{count}} runs.")}
    >
      <Text size="sm">
        {t("Each gets a new run of its latest definition. An old run stays as history, and is terminated if it is open.")}
      </Text>
      <Checkbox label={t("Also redo everything downstream")} checked={downstream} onChange={() => setDownstream(!downstream)} />
      <Refusal error={preview.error} />
      {preview.isPending && <Loading />}
      {runs && (
        <section aria-label={t("What will be redone")}>
          <Text size="sm" fw={600}>
            {tn(runs.length, "{{count}} run will be redone", "{{count}} runs will be redone")}
          </Text>
          <ScrollArea.Autosize mah="40vh">
            <DataTable
              rows={runs.slice(0, LISTED)}
              rowKey={({ replaces }) => replaces}
              columns={columns}
              empty={null}
              minWidth={400}
            />
          </ScrollArea.Autosize>
          {runs.length > LISTED && (
            <Text size="sm" c="dimmed">
              {t("and {{more}} more", { more: formatCount(runs.length - LISTED) })}
            </Text>
          )}
        </section>
      )}
    </FormDialog>
  );
}
