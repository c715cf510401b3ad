import { Text, TextInput } from "@mantine/core";
import { IconLogout } from "@tabler/icons-react";
import { api, path, type Schema, useApi } from "../api";
import { FormDialog, useDialog } from "../ui/dialog";
import { useFields } from "../ui/fields";
import { Act, useAdminOfAll } from "../ui/role";
import { t } from "./text";

function SignOutDialog() {
  const form = useFields({ name: "" });
  const { name } = form.values;
  return (
    <FormDialog
      danger
      title={t("Sign a person out")}
      verb={t("Sign them out")}
      form={form}
      submit={() => api.delete(path`/sessions/${name}`)}
      done={t("Ended the sessions of {{name}}.", { name })}
    >
      <Text size="sm">
        {t("This holds for every browser. They can sign in again, unless the identity provider refuses them.")}
      </Text>
      <TextInput
        label={t("Name")}
        description={t("As the audit log shows it.")}
        required
        data-autofocus
        autoComplete="off"
        {...form.text("name")}
      />
    </FormDialog>
  );
}

/** Shows nothing on a server without an identity provider, which has no sessions. */
export function SignOutPerson() {
  const { open } = useDialog();
  const barred = !useAdminOfAll() && t("This needs an admin of all namespaces.");
  if (!useApi<Schema["LoginOptions"]>("/login/options").data?.loginUrl) return null;
  return (
    <Act needs="admin" size="xs" icon={IconLogout} barred={barred} onClick={() => open(<SignOutDialog />)}>
      {t("Sign a person out")}
    </Act>
  );
}
