import { Autocomplete, Group, Input, MultiSelect, Select, Stack, Switch, TagsInput, Textarea, TextInput } from "@mantine/core";
import type { Path } from "../graph/task";
import { DraftInput } from "./DraftInput";
import { ExpressionInput } from "./ExpressionInput";
import { asMembers, asText, asTexts, getIn, isNumeral, type Json, type Members, Numeral } from "./json";
import { MembersEditor, ShapeMenu, ValueEditor } from "./ValueEditor";

/** One field of a form over a JSON object. */
export interface Field {
  label: string;
  at: Path;
  control: keyof typeof controls;
  help?: string;
  /** What holds while the field is absent. */
  placeholder?: string;
  /** The choices or suggestions: values, or pairs of a value and its label. */
  options?: (string | { value: string; label: string })[];
  /** For a toggle, that it is on while the field is absent. */
  on?: boolean;
  /** For `members`, what one is called, and the keys to leave out. */
  noun?: string;
  hidden?: string[];
}

interface ControlProps {
  field: Field;
  value: Json | undefined;
  error?: string;
  /** Undefined removes the field. */
  set: (value: Json | undefined) => void;
}

const common = ({ field, error }: ControlProps) => ({
  size: "xs",
  label: field.label,
  description: field.help,
  placeholder: field.placeholder,
  error,
  inputWrapperOrder: ["label", "input", "description", "error"] as Input.Wrapper.Props["inputWrapperOrder"],
});

const typed = ({ value, set }: ControlProps) => ({
  value: asText(value),
  onChange: (event: { currentTarget: { value: string } }) => set(event.currentTarget.value || undefined),
});

/** The options, and any value that the definition holds besides. */
function choices({ options = [] }: Field, held: string[]) {
  const all = [...held.filter(Boolean), ...options].map((option) =>
    typeof option === "string" ? { value: option, label: option } : option,
  );
  const byValue = new Map(all.map((option) => [option.value, option]));
  const order = new Set([...options.map((option) => (typeof option === "string" ? option : option.value)), ...byValue.keys()]);
  return [...order].flatMap((value) => byValue.get(value) ?? []);
}

const controls = {
  text: (props: ControlProps) => <TextInput {...common(props)} {...typed(props)} spellCheck={false} />,
  prose: (props: ControlProps) => <Textarea {...common(props)} {...typed(props)} autosize maxRows={8} />,
  code: (props: ControlProps) => (
    <Textarea
      {...common(props)}
      {...typed(props)}
      autosize
      minRows={3}
      maxRows={18}
      spellCheck={false}
      classNames={{ input: "mono-input" }}
    />
  ),
  expression: (props: ControlProps) => (
    <ExpressionInput {...common(props)} value={asText(props.value)} onChange={(text) => props.set(text || undefined)} />
  ),
  /** A number, or an expression that gives one. */
  amount: (props: ControlProps) => (
    <ExpressionInput
      {...common(props)}
      value={asText(props.value)}
      onChange={(text) => props.set(isNumeral(text) ? new Numeral(text) : text || undefined)}
    />
  ),
  integer: (props: ControlProps) => (
    <DraftInput
      {...common(props)}
      eager
      inputMode="numeric"
      value={asText(props.value)}
      refuse={(text) => (/^(0|[1-9]\d*)?$/.test(text) ? undefined : "This must be a whole number.")}
      onCommit={(text) => props.set(text ? new Numeral(text) : undefined)}
    />
  ),
  suggest: (props: ControlProps) => (
    <Autocomplete
      {...common(props)}
      limit={30}
      data={choices(props.field, []).map((option) => option.value)}
      value={asText(props.value)}
      onChange={(text) => props.set(text || undefined)}
    />
  ),
  select: (props: ControlProps) => (
    <Select
      {...common(props)}
      allowDeselect={false}
      data={choices(props.field, [asText(props.value)])}
      value={asText(props.value) || null}
      onChange={(choice) => props.set(choice ?? undefined)}
    />
  ),
  several: (props: ControlProps) => (
    <MultiSelect
      {...common(props)}
      searchable
      limit={100}
      nothingFoundMessage="No such task"
      data={choices(props.field, asTexts(props.value))}
      value={asTexts(props.value)}
      onChange={props.set}
    />
  ),
  names: (props: ControlProps) => <TagsInput {...common(props)} value={asTexts(props.value)} onChange={props.set} />,
  toggle: ({ field, value, set, error }: ControlProps) => (
    <Switch
      size="xs"
      label={field.label}
      description={field.help}
      error={error}
      checked={typeof value === "boolean" ? value : (field.on ?? false)}
      onChange={(event) => set(event.currentTarget.checked)}
    />
  ),
  members: ({ field, value, set }: ControlProps) => (
    <Stack gap={4} role="group" aria-label={field.label}>
      <div>
        <Input.Label size="xs" labelElement="div">
          {field.label}
        </Input.Label>
        {field.help && <Input.Description size="xs">{field.help}</Input.Description>}
      </div>
      <MembersEditor noun={field.noun ?? "field"} hidden={field.hidden} value={asMembers(value)} onChange={set} />
    </Stack>
  ),
  value: ({ field, value = "", set, error }: ControlProps) => (
    <Stack gap={2}>
      <Group justify="space-between" gap={2}>
        <Input.Label size="xs" labelElement="div">
          {field.label}
        </Input.Label>
        <ShapeMenu name={field.label} value={value} onChange={set} />
      </Group>
      <ValueEditor
        name={field.label}
        value={value}
        onChange={(changed) => set(changed === "" && typeof value === "string" ? undefined : changed)}
      />
      {field.help && <Input.Description size="xs">{field.help}</Input.Description>}
      {error && <Input.Error size="xs">{error}</Input.Error>}
    </Stack>
  ),
};

/** A value of a shape that its control cannot show gets the general one, so that it is never hidden or overwritten. */
function controlFor({ control }: Field, value: Json | undefined): Field["control"] {
  if (value === undefined || value === null) return control;
  const isList = control === "several" || control === "names";
  return (control === "members") === value instanceof Map && isList === Array.isArray(value) ? control : "value";
}

interface Props {
  fields: Field[];
  of: Members;
  onChange: (at: Path, value: Json | undefined) => void;
  errorAt?: (at: Path) => string | undefined;
}

export function Fields({ fields, of, onChange, errorAt }: Props) {
  return fields.map((field) => {
    const value = getIn(of, field.at);
    const Control = controls[controlFor(field, value)];
    return (
      <Control
        key={field.label}
        field={field}
        value={value}
        error={errorAt?.(field.at)}
        set={(changed) => onChange(field.at, changed)}
      />
    );
  });
}
