import { Group, Text } from "@mantine/core";
import { IconKey, IconPlus } from "@tabler/icons-react";
import { use } from "react";
import { api, listing, path, type Schema, useApi } from "../api";
import { FormDialog, useDialog } from "../ui/dialog";
import { Panel } from "../ui/Page";
import { Act, IdentityContext, useMay } from "../ui/role";
import { Empty, Loaded } from "../ui/states";
import { type Column, DataTable, Under } from "../ui/Table";
import { Time } from "../ui/Time";
import { KeyDialog } from "./KeyDialog";
import { SignOutPerson } from "./SignOut";
import { t } from "./text";

type Key = Schema["Key"];

function RevokeDialog({ name }: { name: string }) {
  const own = use(IdentityContext).name === name;
  return (
    <FormDialog
      danger
      title={t("Revoke {{name}}?", { name })}
      verb={t("Revoke")}
      submit={() => api.delete(path`/keys/${name}`)}
      done={t("Revoked {{name}}.", { name })}
    >
      <Text size="sm">
        {t("The key and its tokens stop working within a second.")} {own && t("You are signed in with it.")}
      </Text>
    </FormDialog>
  );
}

function Expiry({ at }: { at?: number }) {
  if (!at) return <span className="dim">{t("never")}</span>;
  return (
    <>
      <Time value={at} />
      {at <= Date.now() && (
        <Text size="xs" c="red">
          {t("It has expired.")}
        </Text>
      )}
    </>
  );
}

export function Keys() {
  const { open } = useDialog();
  const admin = useMay("admin");
  const keys = useApi<Key[]>("/keys", undefined, { ...listing, enabled: admin });
  if (!admin) return <Empty icon={IconKey} title={t("Only an admin sees the keys")} />;
  const columns: Column<Key>[] = [
    {
      title: t("Name"),
      cell: ({ name, createdBy }) => (
        <>
          <Text inherit fw={550} className="clip">
            {name}
          </Text>
          <Under>{createdBy && t("Made by {{name}}", { name: createdBy })}</Under>
        </>
      ),
    },
    {
      title: t("Role"),
      width: 170,
      cell: ({ role, taskTypes }) => (
        <>
          {role}
          <Under>{taskTypes?.join(", ")}</Under>
        </>
      ),
    },
    {
      title: t("Namespaces"),
      width: 200,
      cell: ({ namespaces }) => <span title={namespaces?.join(", ")}>{namespaces?.join(", ") ?? t("All namespaces")}</span>,
    },
    { title: t("Expires"), width: 190, cell: ({ expires }) => <Expiry at={expires} /> },
    {
      title: t("Actions"),
      head: null,
      width: 110,
      cell: ({ name }) => (
        <Act needs="admin" size="xs" aria-label={`${t("Revoke")} ${name}`} onClick={() => open(<RevokeDialog name={name} />)}>
          {t("Revoke")}
        </Act>
      ),
    },
  ];
  const actions = (
    <Group gap="xs">
      <SignOutPerson />
      <Act needs="admin" size="xs" icon={IconPlus} onClick={() => open(<KeyDialog />)}>
        {t("New key")}
      </Act>
    </Group>
  );
  const empty = (
    <Empty icon={IconKey} title={t("No keys yet")}>
      {t("A key lets a worker or another program call the server.")}
    </Empty>
  );
  return (
    <Panel title={t("Keys")} actions={actions}>
      <Loaded query={keys}>
        {(rows) => <DataTable rows={rows} rowKey={({ name }) => name} columns={columns} empty={empty} />}
      </Loaded>
    </Panel>
  );
}
