import { Checkbox, Fieldset, Stack, TagsInput, Text, TextInput } from "@mantine/core";
import { useState } from "react";
import { addressIn, api, DEFAULT_NAMESPACE, namespace, path, type Schema } from "../api";
import { NumberField } from "../form/AmountFields";
import { FormDialog } from "../ui/dialog";
import { FieldRow, useFields } from "../ui/fields";
import { t } from "./text";

export type Namespace = Schema["Namespace"];

export const namespaceRoute = (name: string) => path`/namespaces/${name}`;

function fieldsOf({
  name = "",
  description = "",
  retain = "",
  maxOpenRuns,
  startsPerSecond,
  grants = {},
}: Partial<Namespace> = {}) {
  const { events = [], env = [], providers = [], connections = [], python = false } = grants;
  return { name, description, retain, maxOpenRuns, startsPerSecond, events, env, providers, connections, python };
}
type Fields = ReturnType<typeof fieldsOf>;

const settingsOf = ({ events, env, providers, connections, python, ...rest }: Fields) => ({
  ...rest,
  grants: { events, env, providers, connections, python },
});

/** A PUT replaces all settings, so the edits go onto today's: another admin's change to another field then survives. */
async function saveEdits(opened: Namespace, values: Fields) {
  const before = fieldsOf(opened);
  const edits = Object.entries(values).filter(
    ([name, value]) => JSON.stringify(value) !== JSON.stringify(before[name as keyof Fields]),
  );
  const route = namespaceRoute(opened.name);
  await api.put(route, settingsOf({ ...fieldsOf(await api.get<Namespace>(route)), ...Object.fromEntries(edits) }));
}

/** Without `opened` it makes a new one. */
export function NamespaceDialog({ opened }: { opened?: Namespace }) {
  const form = useFields(fieldsOf(opened), {
    events: ["grants.events"],
    env: ["grants.env"],
    providers: ["grants.providers"],
    connections: ["grants.connections"],
  });
  const { name } = form.values;
  async function submit() {
    await (opened ? saveEdits(opened, form.values) : api.post("/namespaces", settingsOf(form.values)));
  }
  return (
    <FormDialog
      title={opened ? t("Change {{name}}", { name }) : t("New namespace")}
      verb={t("Save")}
      size="lg"
      form={form}
      submit={submit}
      done={t("Saved {{name}}.", { name })}
    >
      <TextInput label={t("Name")} required disabled={Boolean(opened)} data-autofocus autoComplete="off" {...form.text("name")} />
      <TextInput label={t("Description")} {...form.text("description")} />
      <TextInput
        label={t("Runs are kept for")}
        description={t("An age such as 30d, from a run's end. If this is empty, the server's setting holds.")}
        {...form.text("retain")}
      />
      <FieldRow>
        <NumberField label={t("Most open runs")} placeholder={t("No limit")} min={1} {...form.value("maxOpenRuns")} />
        <NumberField label={t("Starts per second")} placeholder={t("No limit")} min={1} {...form.value("startsPerSecond")} />
      </FieldRow>
      {opened?.name !== DEFAULT_NAMESPACE && (
        <Fieldset legend={t("Grants")}>
          <Stack gap="sm">
            <Text size="sm">{t("What it may use of the server's own settings. It has nothing that is not listed.")}</Text>
            <TagsInput label={t("Events")} placeholder="kafka:dispatch.*" {...form.value("events")} />
            <TagsInput label={t("The server's variables")} {...form.value("env")} />
            <FieldRow>
              <TagsInput label={t("Model providers")} {...form.value("providers")} />
              <TagsInput label={t("Database connections")} {...form.value("connections")} />
            </FieldRow>
            <Checkbox label={t("Python scripts")} {...form.flag("python")} />
          </Stack>
        </Fieldset>
      )}
    </FormDialog>
  );
}

export function DeleteNamespaceDialog({ name }: { name: string }) {
  const [typed, setTyped] = useState("");
  async function submit() {
    if (typed.trim() !== name) throw new Error(t("That is not the namespace's name."));
    await api.delete(namespaceRoute(name), { confirm: name });
    if (name === namespace) location.assign(addressIn(DEFAULT_NAMESPACE, "/settings/namespaces"));
  }
  return (
    <FormDialog
      danger
      title={t("Delete {{name}}?", { name })}
      verb={t("Delete")}
      submit={submit}
      done={t("Deleted {{name}}.", { name })}
    >
      <Text size="sm">
        {t(
          "All its definitions, runs, secrets and other data are removed for good. Keys that reach no other namespace are revoked.",
        )}
      </Text>
      <TextInput
        label={t("Type {{name}} to confirm", { name })}
        required
        data-autofocus
        autoComplete="off"
        value={typed}
        onChange={(event) => setTyped(event.target.value)}
      />
    </FormDialog>
  );
}
