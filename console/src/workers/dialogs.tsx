import { Checkbox, Modal, Text } from "@mantine/core";
import { useState } from "react";
import { api, listing, path, type Schema, type SearchResult, useApi } from "../api";
import { quote } from "../runs/filter";
import { FormDialog, useDialog } from "../ui/dialog";
import { formatCount } from "../ui/format";
import { RunLink } from "../ui/links";
import { Loaded } from "../ui/states";
import { type Column, DataTable } from "../ui/Table";
import { Ago, Elapsed } from "../ui/Time";
import { t } from "./text";

type Worker = Schema["Worker"];
type Task = Schema["TaskSummary"];

const SHOWN = 100;

const columns: Column<Task>[] = [
  { title: t("Task type"), cell: ({ taskType }) => <span className="clip">{taskType}</span> },
  { title: t("Run"), cell: ({ workflowId, workflowType }) => <RunLink id={workflowId} name={workflowType} /> },
  { title: t("Running for"), width: 120, right: true, cell: ({ startTime }) => <Elapsed from={Date.parse(startTime)} /> },
  { title: t("Last seen"), width: 130, right: true, cell: ({ updateTime }) => <Ago value={Date.parse(updateTime)} /> },
];

export function HeldDialog({ worker: { workerId: id, taskTypes } }: { worker: Worker }) {
  const { close } = useDialog();
  // IN takes a * as it is.
  const query = `status = IN_PROGRESS AND workerId IN (${quote(id)})`;
  const tasks = useApi<SearchResult<Task>>("/tasks/search", { query, sort: "startTime:ASC", size: SHOWN }, listing);
  return (
    <Modal opened onClose={close} title={t("What {{id}} holds", { id })} size="xl" returnFocus={false} className="wrap">
      <Loaded query={tasks}>
        {({ results, totalHits }) => (
          <>
            <DataTable
              // The server makes its own calls under its host's name, which may be a worker's id too.
              rows={results.filter(({ taskType }) => taskTypes.includes(taskType))}
              rowKey={({ taskId }) => taskId}
              columns={columns}
              minWidth={600}
              empty={<Text size="sm">{t("It holds no task.")}</Text>}
            />
            {totalHits > SHOWN && (
              <Text size="sm" c="dimmed" mt="xs">
                {t("These are the {{count}} oldest.", { count: formatCount(SHOWN) })}
              </Text>
            )}
          </>
        )}
      </Loaded>
    </Modal>
  );
}

export function ReleaseDialog({ worker: { workerId: id, drained } }: { worker: Worker }) {
  const [drain, setDrain] = useState(!drained);
  async function release() {
    if (drain) await api.put(path`/workers/${id}/drain`);
    return api.post<Schema["Released"]>(path`/workers/${id}/release`);
  }
  return (
    <FormDialog
      danger
      ready
      needs="operator"
      title={t("Release the tasks of {{id}}?", { id })}
      verb={t("Release")}
      submit={release}
      done={({ released }) => t("Tasks released: {{count}}.", { count: formatCount(released) })}
    >
      <Text size="sm">
        {t(
          "They are offered again at once, with their checkpoints and no retry used. This worker's results for them are ignored.",
        )}
      </Text>
      {!drained && (
        <Checkbox
          label={t("Drain it first, so that it does not take them back")}
          checked={drain}
          onChange={(event) => setDrain(event.target.checked)}
        />
      )}
    </FormDialog>
  );
}
