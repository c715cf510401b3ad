import { Button, Menu, Select, Tabs } from "@mantine/core";
import { IconList, IconPencil, IconPlayerPlay, IconTrash } from "@tabler/icons-react";
import { Link, useNavigate, useParams, useSearchParams } from "react-router";
import { path } from "../api";
import { asText, print } from "../form/json";
import { MoreMenu } from "../ui/buttons";
import { JsonEditor } from "../ui/Code";
import { DeleteDialog, useDialog } from "../ui/dialog";
import { runsPath } from "../ui/links";
import { Page } from "../ui/Page";
import { Act, useMay } from "../ui/role";
import { Empty, Loaded } from "../ui/states";
import { concise } from "./document/changes";
import { editorLink, home, workflowLink } from "./links";
import { Outline } from "./Outline";
import { RunDialog } from "./RunDialog";
import { timeOf, useDocument, useVersions, type Version, workflowRoute } from "./server";
import { t } from "./text";
import { Versions } from "./Versions";

export function WorkflowScreen() {
  const { name = "" } = useParams();
  const wanted = useSearchParams()[0].get("version");
  const versions = useVersions(name);
  return (
    <Loaded query={versions}>
      {(all) => {
        const found = wanted ? all.find(({ version }) => String(version) === wanted) : all[0];
        if (found) return <Workflow name={name} version={found.version} versions={all} />;
        const latest = all[0] && (
          <Button component={Link} to={workflowLink(name)} variant="default">
            {t("Open the latest version")}
          </Button>
        );
        return (
          <Page title={name} crumbs={[home]}>
            <Empty
              title={all[0] ? t("There is no version {{version}}", { version: wanted ?? "" }) : t("There is no such workflow")}
              action={latest}
            >
              {t("It was deleted, or a run brought its definition along without saving it.")}
            </Empty>
          </Page>
        );
      }}
    </Loaded>
  );
}

function Workflow({ name, version, versions }: { name: string; version: number; versions: Version[] }) {
  const navigate = useNavigate();
  const [params, setParams] = useSearchParams();
  const tab = ["json", "versions"].find((known) => known === params.get("tab")) ?? "graph";
  const show = (change: Record<string, string>) => setParams({ version: String(version), tab, ...change }, { replace: true });
  const dialog = useDialog();
  const mayDelete = useMay("admin");
  const read = useDocument(workflowRoute(name, version), timeOf(versions.find((one) => one.version === version)));

  const askToDelete = () =>
    dialog.open(
      <DeleteDialog
        what={t("version {{version}} of {{name}}", { version, name })}
        route={path`/metadata/workflow/${name}/${version}`}
        at={workflowRoute(name, version)}
        onSuccess={() => navigate(versions.length > 1 ? workflowLink(name) : home.to, { replace: true })}
      >
        {t("Runs that have started keep their own copy. This cannot be undone.")}
      </DeleteDialog>,
    );

  return (
    <Page
      fill
      title={name}
      crumbs={[home]}
      description={<div className="two-lines">{asText(read.data?.get("description"))}</div>}
      badge={
        <Select
          size="xs"
          w={156}
          flex="none"
          aria-label={t("Version")}
          allowDeselect={false}
          data={versions.map((one, i) => ({
            value: String(one.version),
            label: i
              ? t("Version {{version}}", { version: one.version })
              : t("Version {{version}} (latest)", { version: one.version }),
          }))}
          value={String(version)}
          onChange={(chosen) => chosen && show({ version: chosen })}
        />
      }
      actions={
        <>
          <Act icon={IconPlayerPlay} onClick={() => read.data && dialog.open(<RunDialog doc={read.data} />)}>
            {t("Run")}
          </Act>
          <Button component={Link} to={editorLink(name, version)} leftSection={<IconPencil size={15} />}>
            {t("Edit")}
          </Button>
          <MoreMenu label={t("More actions")} size="input-sm">
            <Menu.Item component={Link} to={runsPath({ workflow: name })} leftSection={<IconList size={15} />}>
              {t("See its runs")}
            </Menu.Item>
            <Menu.Item color="red" disabled={!mayDelete} leftSection={<IconTrash size={15} />} onClick={askToDelete}>
              {t("Delete this version")}
            </Menu.Item>
          </MoreMenu>
        </>
      }
    >
      <Tabs className="panel tabbed" value={tab} onChange={(chosen) => chosen && show({ tab: chosen })} keepMounted={false}>
        <Tabs.List px="xs">
          <Tabs.Tab value="graph">{t("Graph")}</Tabs.Tab>
          <Tabs.Tab value="json">JSON</Tabs.Tab>
          <Tabs.Tab value="versions">{t("Versions")}</Tabs.Tab>
        </Tabs.List>
        <Loaded query={read}>
          {(doc) => (
            <>
              <Tabs.Panel value="graph">
                <Outline key={`${name} ${version}`} doc={doc} />
              </Tabs.Panel>
              <Tabs.Panel value="json">
                <div className="json-pane">
                  <JsonEditor label={t("Definition as JSON")} value={print(concise(doc), true)} />
                </div>
              </Tabs.Panel>
              <Tabs.Panel value="versions">
                <Versions name={name} version={version} doc={doc} versions={versions} />
              </Tabs.Panel>
            </>
          )}
        </Loaded>
      </Tabs>
    </Page>
  );
}
