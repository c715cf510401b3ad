import { Button } from "@mantine/core";
import { IconPlus, IconSitemap } from "@tabler/icons-react";
import { Link } from "react-router";
import { type Schema, useApi } from "../api";
import { Empty } from "../ui/states";
import { Time } from "../ui/Time";
import { Catalog } from "./Catalog";
import { editorLink, workflowLink } from "./links";
import { timeOf } from "./server";
import { rich, t } from "./text";

export function WorkflowsScreen() {
  const query = useApi<Schema["WorkflowDef"][]>("/metadata/workflow/latest-versions");
  const create = (
    <Button component={Link} to={editorLink()} leftSection={<IconPlus size={15} />}>
      {t("New workflow")}
    </Button>
  );
  return (
    <Catalog
      at="/definitions"
      query={query}
      linkTo={workflowLink}
      action={create}
      columns={[
        { title: t("Latest version"), width: 140, cell: (row) => row.version },
        { title: t("Owner"), width: 240, cell: (row) => row.ownerEmail || <span className="dim">–</span> },
        { title: t("Saved"), width: 190, cell: (row) => <Time value={timeOf(row)} /> },
      ]}
      empty={
        <Empty icon={IconSitemap} title={t("No workflows yet")}>
          {rich("Compose one by dragging tasks into place, or register your files with {{command}}.", {
            command: <span className="mono">{"attacca apply"}</span>,
          })}
        </Empty>
      }
    />
  );
}
