import { Group, Tabs, Text } from "@mantine/core";
import { IconKey, IconPlus, IconVariable } from "@tabler/icons-react";
import { useNavigate, useParams } from "react-router";
import { listing, type Schema, useApi } from "../api";
import { Editing, useDialog } from "../ui/dialog";
import { Page, Panel } from "../ui/Page";
import { Act } from "../ui/role";
import { Empty, Loaded } from "../ui/states";
import { environment, type Family, RemoveDialog, SettingDialog, secrets } from "./dialogs";
import { Keys } from "./Keys";
import { Namespaces } from "./Namespaces";
import { t } from "./text";

function Row({ family, name, value }: { family: Family; name: string; value?: string }) {
  const { open } = useDialog();
  const edit = () =>
    open(
      <Editing route={family.readRoute(name)}>
        {(stored) => <SettingDialog family={family} name={name} stored={stored} />}
      </Editing>,
    );
  const verb = family === secrets ? t("Replace") : t("Edit");
  return (
    <Group component="li" className="panel-foot" gap="4px 16px" fz="sm">
      <div style={{ flex: "1 1 220px", minWidth: 0 }}>
        <Text inherit fw={550} className="wrap">
          {name}
        </Text>
        <Text size="xs" c="dimmed" className="mono wrap">
          {family.expression(name)}
        </Text>
      </div>
      {value !== undefined && (
        <Text inherit lineClamp={3} flex="2 1 220px" miw={0} className="mono wrap">
          {value}
        </Text>
      )}
      <Group gap={6} ml="auto">
        <Act needs="admin" size="xs" aria-label={`${verb} ${name}`} onClick={edit}>
          {verb}
        </Act>
        <Act
          needs="admin"
          size="xs"
          aria-label={`${t("Delete")} ${name}`}
          onClick={() =>
            open(
              <Editing route={family.readRoute(name)}>
                {(stored) => <RemoveDialog family={family} name={name} stored={stored} />}
              </Editing>,
            )
          }
        >
          {t("Delete")}
        </Act>
      </Group>
    </Group>
  );
}

function List({ family }: { family: Family }) {
  const { open } = useDialog();
  const query = useApi<({ name: string } & Partial<Schema["Variable"]>)[]>(family.listRoute, undefined, listing);
  const create = (
    <Act needs="admin" size="xs" icon={IconPlus} onClick={() => open(<SettingDialog family={family} />)}>
      {family.newTitle}
    </Act>
  );
  return (
    <Panel title={family.title} actions={create}>
      <Loaded query={query}>
        {(rows) =>
          rows.length ? (
            <ul style={{ margin: "-1px 0 0", padding: 0 }}>
              {rows.map((row) => (
                <Row key={row.name} family={family} {...row} />
              ))}
            </ul>
          ) : (
            <Empty icon={family === secrets ? IconKey : IconVariable} title={family.emptyTitle}>
              {family.about}
            </Empty>
          )
        }
      </Loaded>
    </Panel>
  );
}

export default function Settings() {
  const navigate = useNavigate();
  const named = useParams()["*"];
  const tab = named === "keys" || named === "namespaces" ? named : "values";
  return (
    <Page title={t("Settings")}>
      <Tabs
        value={tab}
        keepMounted={false}
        onChange={(chosen) => navigate(chosen === "values" ? "/settings" : `/settings/${chosen}`)}
      >
        <Tabs.List>
          <Tabs.Tab value="values">{t("Secrets and values")}</Tabs.Tab>
          <Tabs.Tab value="keys">{t("Keys")}</Tabs.Tab>
          <Tabs.Tab value="namespaces">{t("Namespaces")}</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="values" className="stack">
          <List family={secrets} />
          <List family={environment} />
        </Tabs.Panel>
        <Tabs.Panel value="keys" className="stack">
          <Keys />
        </Tabs.Panel>
        <Tabs.Panel value="namespaces" className="stack">
          <Namespaces />
        </Tabs.Panel>
      </Tabs>
    </Page>
  );
}
