import { Group, Select, Stack } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";
import { type EventEntry, formatJson, refusalAt, type SearchResult, type Stored, useApi } from "../api";
import { References } from "../form/ExpressionInput";
import { type Field, Fields } from "../form/Fields";
import { asList, asMembers, asText, type Json, type Members, membersOf, parse, parseMembers, print, setIn } from "../form/json";
import { ObjectField } from "../form/ObjectField";
import { member, type Reference } from "../form/reference";
import { useErrorAt } from "../form/state";
import { AddButton, RemoveButton } from "../form/ValueEditor";
import { FormDialog } from "../ui/dialog";
import { useFields } from "../ui/fields";
import type { Submission } from "../ui/submission";
import { useWorkflowNames } from "../ui/workflows";
import { actionKinds } from "./actionFields";
import { type Handler, handlerRoute, useLatestEntry } from "./handler";
import { t } from "./text";

const blankAction = { action: "start_workflow", start_workflow: {} };
const blank = { name: "", event: "", active: true, actions: [blankAction] };

/** The paths into a message, each with the value that it has there. */
function referencesIn(message: Json, path = ""): Reference[] {
  return [...asMembers(message)].flatMap(([key, value]) => [
    { path: (path + member(key)).replace(/^\./, ""), about: asText(value).slice(0, 16) },
    ...referencesIn(value, path + member(key)),
  ]);
}

interface ActionProps {
  index: number;
  action: Members;
  onChange: (action: Members) => void;
  onRemove: () => void;
}

function Action({ index, action, onChange, onRemove }: ActionProps) {
  const errorAt = useErrorAt(["actions", index]);
  const kinds = actionKinds(useWorkflowNames());
  const kind = asText(action.get("action"));
  const fields = kinds.find(({ value }) => value === kind)?.fields ?? [];
  /** The details of the kinds chosen before, for the way back. */
  const [shelved] = useState(() => new Map<string, Json | undefined>());
  function choose(chosen: string) {
    shelved.set(kind, action.get(kind));
    const bare = setIn(setIn(action, [kind], undefined), ["action"], chosen);
    onChange(setIn(bare, [chosen], shelved.get(chosen) ?? action.get(chosen)));
  }
  return (
    <Stack gap="xs" className="object-field">
      <Group gap={4} wrap="nowrap">
        <Select
          size="xs"
          flex={1}
          aria-label={t("Action")}
          placeholder={kind}
          allowDeselect={false}
          data={kinds.map(({ value, label }) => ({ value, label }))}
          value={kind}
          onChange={(chosen) => chosen && choose(chosen)}
          error={errorAt(["action"])}
        />
        <RemoveButton label={t("Remove the action")} onClick={onRemove} />
      </Group>
      <Fields
        fields={fields}
        key={kind}
        errorAt={(at) => errorAt([kind, ...at])}
        of={asMembers(action.get(kind))}
        onChange={(at, value) => onChange(setIn(action, [kind, ...at], value))}
      />
    </Stack>
  );
}

function HandlerForm({ doc, isNew, onChange }: { doc: Members; isNew: boolean; onChange: (doc: Members) => void }) {
  const recent = useApi<SearchResult<EventEntry>>("/event/log").data?.results.map(({ event }) => event);
  const [event] = useDebouncedValue(asText(doc.get("event")), 200);
  const sample = useLatestEntry(event)?.payload ?? {};
  const name: Field = { label: t("Name"), control: "text", at: ["name"] };
  const trigger: Field[] = [
    { label: t("Event"), control: "suggest", at: ["event"], options: recent, placeholder: "conductor:order:paid" },
    {
      label: t("Only if"),
      control: "text",
      at: ["condition"],
      placeholder: t("Always"),
      help: t("A script in which $ is the message, as in $.amount > 0."),
    },
    { label: t("Active"), control: "toggle", at: ["active"] },
  ];
  const errorAt = useErrorAt();
  const actions = asList(doc.get("actions"));
  /** Keeps each action's key when one above it is removed. */
  const [removed, setRemoved] = useState<number[]>([]);
  const keyOf = (index: number) => removed.reduceRight((key, gone) => (key >= gone ? key + 1 : key), index);
  function remove(index: number) {
    setRemoved([...removed, index]);
    onChange(setIn(doc, ["actions", index], undefined));
  }
  return (
    <References value={referencesIn(parse(formatJson(sample)))}>
      <Stack gap="xs">
        <Fields
          fields={isNew ? [name, ...trigger] : trigger}
          of={doc}
          errorAt={errorAt}
          onChange={(at, value) => onChange(setIn(doc, at, value))}
        />
        {[...actions.entries()].map(([i, action]) => (
          <Action
            key={keyOf(i)}
            index={i}
            onRemove={() => remove(i)}
            action={asMembers(action)}
            onChange={(changed) => onChange(setIn(doc, ["actions", i], changed))}
          />
        ))}
        <AddButton noun="action" onClick={() => onChange(setIn(doc, ["actions"], [...actions, membersOf(blankAction)]))} />
      </Stack>
    </References>
  );
}

/** Refuses what the server would take, though it cannot be meant. */
function check(doc: Members, stored?: Stored<Handler>) {
  if (stored && doc.get("name") !== stored.value.name) {
    throw refusalAt("name", t("A handler cannot be renamed. Make a new one, and delete this one."));
  }
  const actions = asList(doc.get("actions")).map(asMembers);
  const empty = actions.findIndex((action) => asMembers(action.get(asText(action.get("action")))).size === 0);
  if (empty >= 0) throw refusalAt(`actions[${empty}].action`, t("Fill in this action, or remove it."));
}

/** Members that the form does not show are saved as they were. */
export function HandlerDialog({ stored }: { stored?: Stored<Handler> }) {
  const form = useFields({ json: stored ? print(parse(stored.text), true) : formatJson(blank) });
  async function submit({ exists, review, save }: Submission) {
    const doc = parseMembers(form.values.json);
    check(doc, stored);
    await review("/event/review", print(doc));
    await save(exists ? "PUT" : "POST", "/event?whole=true", print(doc), handlerRoute(asText(doc.get("name"))));
  }
  return (
    <FormDialog
      title={stored ? t("Edit {{name}}", { name: stored.value.name }) : t("New handler")}
      verb={t("Save")}
      needs="admin"
      size="lg"
      form={form}
      stored={stored}
      submit={submit}
      done={t("Saved the handler.")}
    >
      <ObjectField
        label={t("Handler")}
        description={t("In an action, type ${ to read the message.")}
        height={420}
        {...form.value("json")}
      >
        {(doc, onChange) => <HandlerForm doc={doc} isNew={!stored} onChange={onChange} />}
      </ObjectField>
    </FormDialog>
  );
}
