import { IconPlus, IconSettings } from "@tabler/icons-react";
import { useState } from "react";
import { queryString } from "../api";
import { Editing } from "../ui/dialog";
import { useUrlState } from "../ui/filters";
import { formatDuration } from "../ui/format";
import { Act } from "../ui/role";
import { Empty } from "../ui/states";
import { Catalog } from "./Catalog";
import { taskDefRoute, useTaskDefs } from "./server";
import { TaskDefDialog } from "./TaskDefDialog";
import { t } from "./text";

const none = <span className="dim">–</span>;
const span = (seconds: number) => (seconds > 0 ? formatDuration(seconds * 1000) : none);

export function TaskDefsScreen() {
  const query = useTaskDefs();
  const url = useUrlState();
  const [creating, setCreating] = useState(false);
  const name = url.get("name");

  function close() {
    setCreating(false);
    url.set({ name: null, page: url.get("page") });
  }

  return (
    <>
      <Catalog
        at="/definitions/tasks"
        query={query}
        linkTo={(chosen) => queryString({ ...Object.fromEntries(url.params), name: chosen })}
        action={
          <Act variant="filled" needs="admin" icon={IconPlus} onClick={() => setCreating(true)}>
            {t("New task definition")}
          </Act>
        }
        columns={[
          { title: t("Retries"), width: 100, right: true, cell: (row) => row.retryCount },
          { title: t("Response timeout"), width: 170, right: true, cell: (row) => span(row.responseTimeoutSeconds) },
          { title: t("Timeout"), width: 140, right: true, cell: (row) => span(row.timeoutSeconds) },
          { title: t("Running at once"), width: 160, right: true, cell: (row) => row.concurrentExecLimit || none },
        ]}
        empty={
          <Empty icon={IconSettings} title={t("No task definitions yet")}>
            {t(
              "One sets the retries, timeouts and limits of every task with its name, and puts that task in the editor's palette.",
            )}
          </Empty>
        }
      />
      {creating && <TaskDefDialog onClose={close} />}
      {name && (
        <Editing key={name} route={taskDefRoute(name)} onClose={close}>
          {(stored) => <TaskDefDialog stored={stored} onClose={close} />}
        </Editing>
      )}
    </>
  );
}
