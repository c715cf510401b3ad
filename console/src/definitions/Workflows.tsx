import { Button } from "@mantine/core";
import { IconPlus, IconSitemap } from "@tabler/icons-react";
import { Link } from "react-router";
import { useApi } from "../api";
import { Empty } from "../ui/states";
import { Time } from "../ui/Time";
import { Catalog } from "./Catalog";
import { editorLink, workflowLink } from "./links";
import { timeOf, type Version } from "./server";

export function WorkflowsScreen() {
  const query = useApi<(Version & { ownerEmail?: string })[]>("/metadata/workflow/latest-versions");
  const create = (
    <Button component={Link} to={editorLink()} leftSection={<IconPlus size={15} />}>
      New workflow
    </Button>
  );
  return (
    <Catalog
      at="/definitions"
      query={query}
      linkTo={workflowLink}
      action={create}
      columns={[
        { title: "Latest version", width: 140, cell: (row) => row.version },
        { title: "Owner", width: 240, cell: (row) => row.ownerEmail || <span className="dim">–</span> },
        { title: "Saved", width: 190, cell: (row) => <Time value={timeOf(row)} /> },
      ]}
      empty={
        <Empty icon={IconSitemap} title="No workflows yet">
          Compose one by dragging tasks into place, or register your files with <span className="mono">attacca apply</span>.
        </Empty>
      }
    />
  );
}
