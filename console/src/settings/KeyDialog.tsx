import { Alert, Button, Checkbox, Group, Modal, MultiSelect, Select, Stack, TagsInput, Text, TextInput } from "@mantine/core";
import { use } from "react";
import { api, DEFAULT_NAMESPACE, namespace, refusalAt, type Schema, useApi } from "../api";
import { apiKey } from "../api/key";
import { Copyable } from "../ui/Copyable";
import { FormDialog, useDialog } from "../ui/dialog";
import { FieldRow, useFields } from "../ui/fields";
import { IdentityContext, type Role, roles, useAdminOfAll } from "../ui/role";
import { t } from "./text";

function SecretDialog({ made }: { made: Schema["NewKey"] }) {
  const { close } = useDialog();
  return (
    <Modal
      opened
      onClose={close}
      title={t("The secret of {{name}}", { name: made.name })}
      closeOnClickOutside={false}
      returnFocus={false}
    >
      <Stack>
        <Text size="sm">{t("Copy it now: it cannot be shown again.")}</Text>
        <Copyable text={made.secret} what={t("secret")} />
        <Group justify="flex-end">
          <Button onClick={close}>{t("Done")}</Button>
        </Group>
      </Stack>
    </Modal>
  );
}

export function KeyDialog() {
  const { open } = useDialog();
  // The first key closes the server, so it must be one with which its maker can go on.
  const first = !use(IdentityContext).keysOn;
  const adminOfAll = useAdminOfAll();
  const known = useApi<Schema["Namespace"][]>("/namespaces").data?.map(({ name }) => name) ?? [DEFAULT_NAMESPACE];
  const form = useFields({
    name: "",
    role: (first ? "admin" : "worker") as Role,
    taskTypes: [] as string[],
    everywhere: first,
    namespaces: [namespace],
    expires: "",
  });
  const { name, role, taskTypes, everywhere, namespaces, expires } = form.values;
  async function submit() {
    if (!everywhere && namespaces.length === 0) throw refusalAt("namespaces", t("Choose at least one."));
    const made = await api.post<Schema["NewKey"]>("/keys", {
      name,
      role,
      taskTypes: role === "worker" ? taskTypes : undefined,
      namespaces: everywhere ? undefined : namespaces,
      expires: expires ? new Date(expires).getTime() : undefined,
    });
    if (first) apiKey.set(made.secret, false);
    return made;
  }
  return (
    <FormDialog
      title={t("New key")}
      verb={t("Make the key")}
      size="lg"
      form={form}
      submit={submit}
      onSuccess={(made) => open(<SecretDialog made={made} />)}
    >
      {first && (
        <Alert color="yellow">
          {t("Once there is a key, every worker and program needs one. This tab signs in with the new key.")}
        </Alert>
      )}
      <FieldRow>
        <TextInput label={t("Name")} required data-autofocus autoComplete="off" {...form.text("name")} />
        <Select label={t("Role")} data={roles} allowDeselect={false} disabled={first} {...form.value("role")} />
      </FieldRow>
      {role === "worker" && (
        <TagsInput
          label={t("Task types")}
          description={t("With none it may work on all. A * at the end stands for any text.")}
          {...form.value("taskTypes")}
        />
      )}
      {adminOfAll && <Checkbox label={t("All namespaces, future ones too")} disabled={first} {...form.flag("everywhere")} />}
      {!everywhere && <MultiSelect label={t("Namespaces")} searchable data={known} {...form.value("namespaces")} />}
      <TextInput
        type="datetime-local"
        label={t("Expires")}
        description={t("If this is empty, it never does.")}
        {...form.text("expires")}
      />
    </FormDialog>
  );
}
