import { Group, Input, SegmentedControl, Stack } from "@mantine/core";
import { type ReactNode, useMemo, useState } from "react";
import { JsonEditor } from "../ui/Code";
import { type Members, parseMembers, print } from "./json";
import { t } from "./text";
import { MembersEditor } from "./ValueEditor";

interface Props {
  label: string;
  description?: string;
  /** The object as JSON, which may be malformed while it is typed. */
  value: string;
  onChange: (text: string) => void;
  error?: string;
  /** That of the JSON view. */
  height?: number;
  /** A form for the object, in place of a row for each member. */
  children?: (members: Members, onChange: (members: Members) => void) => ReactNode;
}

function membersIn(text: string): Members | undefined {
  try {
    return parseMembers(text.trim() || "{}");
  } catch {
    return undefined;
  }
}

/** Edits an object as fields, or as JSON for those who have some to paste. */
export function ObjectField({ label, description, value, onChange, error, height = 140, children }: Props) {
  const members = useMemo(() => membersIn(value), [value]);
  const [view, setView] = useState(members ? "form" : "json");
  const change = (changed: Members) => onChange(print(changed, true));
  return (
    <Stack gap={4} role="group" aria-label={label}>
      <Group justify="space-between" align="flex-end" wrap="nowrap">
        <Input.Wrapper label={label} description={description} labelElement="div" />
        <SegmentedControl
          size="xs"
          flex="none"
          aria-label={t("View")}
          data={[
            { value: "form", label: t("Form"), disabled: !members },
            { value: "json", label: "JSON" },
          ]}
          value={view}
          onChange={setView}
        />
      </Group>
      {view === "form" && members ? (
        (children?.(members, change) ?? (
          <div className="object-field">
            <MembersEditor noun="field" value={members} onChange={change} />
          </div>
        ))
      ) : (
        <JsonEditor label={t("{{label}} as JSON", { label })} height={height} value={value} onChange={onChange} />
      )}
      {error && <Input.Error>{error}</Input.Error>}
    </Stack>
  );
}
