import { Group, Select, Stack } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { useState } from "react";
import { api, type EventEntry, formatJson, type SearchResult, useApi } from "../api";
import { References } from "../form/ExpressionInput";
import { type Field, Fields } from "../form/Fields";
import { asList, asMembers, asText, type Json, type Members, membersOf, parse, setIn } from "../form/json";
import { ObjectField } from "../form/ObjectField";
import { member, type Reference } from "../form/reference";
import { AddButton, RemoveButton } from "../form/ValueEditor";
import { FormDialog } from "../ui/dialog";
import { objectIn } from "../ui/fields";
import { useWorkflowNames } from "../ui/workflows";
import { actionKinds } from "./actionFields";
import { type Handler, useLatestEntry } from "./handler";

const blankAction = { action: "start_workflow", start_workflow: {} };
const blank = { name: "", event: "", active: true, actions: [blankAction] };

/** The paths into a message, each with the value that it has there. */
function referencesIn(message: Json, path = ""): Reference[] {
  return [...asMembers(message)].flatMap(([key, value]) => [
    { path: (path + member(key)).replace(/^\./, ""), about: asText(value).slice(0, 16) },
    ...referencesIn(value, path + member(key)),
  ]);
}

function Action({ action, onChange }: { action: Members; onChange: (action?: Members) => void }) {
  const kinds = actionKinds(useWorkflowNames());
  const kind = asText(action.get("action"));
  const fields = kinds.find(({ value }) => value === kind)?.fields ?? [];
  return (
    <Stack gap="xs" className="object-field">
      <Group gap={4} wrap="nowrap">
        <Select
          size="xs"
          flex={1}
          aria-label="Action"
          placeholder={kind}
          allowDeselect={false}
          data={kinds.map(({ value, label }) => ({ value, label }))}
          value={kind}
          onChange={(chosen) => chosen && onChange(setIn(setIn(action, [kind], undefined), ["action"], chosen))}
        />
        <RemoveButton label="Remove the action" onClick={() => onChange()} />
      </Group>
      <Fields
        fields={fields}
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
  const name: Field = { label: "Name", control: "text", at: ["name"] };
  const trigger: Field[] = [
    { label: "Event", control: "suggest", at: ["event"], options: recent, placeholder: "conductor:order:paid" },
    {
      label: "Only if",
      control: "text",
      at: ["condition"],
      placeholder: "Always",
      help: "A script in which $ is the message, as in $.amount > 0.",
    },
    { label: "Active", control: "toggle", at: ["active"] },
  ];
  const actions = asList(doc.get("actions"));
  return (
    <References value={referencesIn(parse(formatJson(sample)))}>
      <Stack gap="xs">
        <Fields
          fields={isNew ? [name, ...trigger] : trigger}
          of={doc}
          onChange={(at, value) => onChange(setIn(doc, at, value))}
        />
        {[...actions.entries()].map(([i, action]) => (
          <Action key={i} action={asMembers(action)} onChange={(changed) => onChange(setIn(doc, ["actions", i], changed))} />
        ))}
        <AddButton noun="action" onClick={() => onChange(setIn(doc, ["actions"], [...actions, membersOf(blankAction)]))} />
      </Stack>
    </References>
  );
}

/** Members that the form does not show are saved as they were. */
export function HandlerDialog({ handler }: { handler?: Handler }) {
  const [text, setText] = useState(formatJson(handler ?? blank));
  const save = () => api[handler ? "put" : "post"]("/event", objectIn("Handler", text));
  return (
    <FormDialog
      title={handler ? `Edit ${handler.name}` : "New handler"}
      verb="Save"
      size="lg"
      submit={save}
      done="Saved the handler."
    >
      <ObjectField
        label="Handler"
        description={"In an action, type ${ to read the message."}
        height={420}
        value={text}
        onChange={setText}
      >
        {(doc, onChange) => <HandlerForm doc={doc} isNew={!handler} onChange={onChange} />}
      </ObjectField>
    </FormDialog>
  );
}
