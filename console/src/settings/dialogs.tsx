import { Text, Textarea, TextInput } from "@mantine/core";
import { api, partly, path, refusalAt, type Stored } from "../api";
import { FormDialog } from "../ui/dialog";
import { useFields } from "../ui/fields";
import type { Submission } from "../ui/submission";
import { t } from "./text";

export const secrets = {
  title: t("Secrets"),
  newTitle: t("New secret"),
  emptyTitle: t("No secrets yet"),
  about: t("A secret is stored encrypted, and filled in as a task is handed out. The console never shows it again."),
  listRoute: "/secrets/v2",
  route: (name: string) => path`/secrets/${name}`,
  /** Gives the ETag, and not the value. */
  readRoute: (name: string) => path`/secrets/${name}/exists`,
  expression: (name: string) => `\${workflow.secrets.${name}}`,
  variable: (name: string) => `CONDUCTOR_SECRET_${name}`,
};
export type Family = typeof secrets;

export const environment: Family = {
  title: t("Environment values"),
  newTitle: t("New value"),
  emptyTitle: t("No environment values yet"),
  about: t("An environment value is text that any workflow can use, and that anyone with access can read."),
  listRoute: "/environment",
  route: (name) => path`/environment/${name}`,
  readRoute: (name) => path`/environment/${name}`,
  expression: (name) => `\${workflow.env.${name}}`,
  variable: (name) => `CONDUCTOR_ENV_${name}`,
};

const isListed = async (family: Family, name: string) =>
  (await api.get<{ name: string }[]>(family.listRoute)).some((listed) => listed.name === name);

/** Without `stored` it makes a new one. One that the server's own environment supplies has no ETag. */
export function SettingDialog({ family, name: given = "", stored }: { family: Family; name?: string; stored?: Stored }) {
  const form = useFields({ name: given, value: typeof stored?.value === "string" ? stored.value : "" });
  const { name } = form.values;
  const { value } = form.typed;
  async function submit({ save }: Submission) {
    if (!/^[\w-]{1,255}$/.test(name)) throw refusalAt("name", t("Use only letters, digits, _ and -."));
    await save("PUT", family.route(name), value, family.readRoute(name));
  }
  return (
    <FormDialog
      title={stored ? t("Change {{name}}", { name }) : family.newTitle}
      verb={t("Save")}
      size="lg"
      form={form}
      stored={stored?.etag ? stored : undefined}
      submit={submit}
      done={t("Saved {{name}}.", { name })}
    >
      <Text size="sm">{family.about}</Text>
      <TextInput label={t("Name")} required disabled={Boolean(stored)} data-autofocus autoComplete="off" {...form.text("name")} />
      <Textarea
        label={t("Value")}
        description={value !== value.trim() && t("It begins or ends with a space or a line break, which is saved too.")}
        inputWrapperOrder={["label", "input", "description", "error"]}
        required={family === secrets}
        rows={4}
        resize="vertical"
        autoComplete="off"
        spellCheck={false}
        classNames={{ input: "mono" }}
        {...form.text("value")}
      />
    </FormDialog>
  );
}

export function RemoveDialog({ family, name, stored }: { family: Family; name: string; stored: Stored }) {
  async function submit({ remove }: Submission) {
    await remove(family.route(name));
    return isListed(family, name);
  }
  const done = (remains: boolean) =>
    remains
      ? partly(t("{{name}} is still set, by the server's own variable {{variable}}.", { name, variable: family.variable(name) }))
      : t("Deleted {{name}}.", { name });
  return (
    <FormDialog danger title={t("Delete {{name}}?", { name })} verb={t("Delete")} stored={stored} submit={submit} done={done}>
      <Text size="sm">
        {t("From then on {{expression}} has no value, also in runs that are open.", { expression: family.expression(name) })}
      </Text>
    </FormDialog>
  );
}
