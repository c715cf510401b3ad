import { Autocomplete, Group, Input, MultiSelect, Select, Stack, Switch, TagsInput, Textarea, TextInput } from "@mantine/core";
import type { Path } from "../graph/task";
import { DurationField, NumberField } from "./AmountFields";
import { parseSeconds, parseWhole } from "./amounts";
import { useDraft, useTrimmed } from "./draft";
import { ExpressionInput } from "./ExpressionInput";
import { asMembers, asText, asTexts, getIn, type Json, type Members, Numeral } from "./json";
import { t } from "./text";
import { MembersEditor, type Noun, ShapeMenu, ValueEditor } from "./ValueEditor";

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
  noun?: Noun;
  hidden?: string[];
  /** For `several`, why a name may be missing from the options. */
  unlisted?: string;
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

const numeral = (amount?: number) => (amount === undefined ? undefined : new Numeral(String(amount)));

const counted = ({ value, set }: ControlProps) => ({
  value: parseWhole(asText(value)),
  onChange: (amount?: number) => set(numeral(amount)),
});

const useLine = ({ value, set }: ControlProps) => useTrimmed(asText(value), (text) => set(text || undefined));

function Line(props: ControlProps) {
  const { value, onChange } = useLine(props);
  return (
    <TextInput {...common(props)} value={value} onChange={(event) => onChange(event.currentTarget.value)} spellCheck={false} />
  );
}

const Expression = (props: ControlProps) => <ExpressionInput {...common(props)} {...useLine(props)} />;

const Suggest = (props: ControlProps) => (
  <Autocomplete {...common(props)} {...useLine(props)} limit={30} data={choices(props.field, []).map((option) => option.value)} />
);

function Amount({
  parse,
  malformed,
  ...props
}: ControlProps & { parse: (text: string) => number | undefined; malformed: string }) {
  const draft = useDraft({
    eager: true,
    value: asText(props.value),
    refuse: (text) => (text === "" || text.includes("${") || parse(text) !== undefined ? undefined : malformed),
    onCommit: (text) => props.set(numeral(parse(text)) ?? (text || undefined)),
  });
  return (
    <ExpressionInput
      {...common(props)}
      data-own-undo={draft.typing || undefined}
      error={draft.refusal ?? props.error}
      value={draft.text}
      onChange={draft.type}
      onBlurCapture={draft.settle}
    />
  );
}

const controls = {
  text: Line,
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
  expression: Expression,
  /** A number, or an expression that gives one. */
  amount: (props: ControlProps) => (
    <Amount {...props} parse={parseWhole} malformed={t("This must be a whole number, or an expression.")} />
  ),
  /** Like amount, in seconds. */
  span: (props: ControlProps) => (
    <Amount {...props} parse={parseSeconds} malformed={t("This must be seconds, a duration such as 5m, or an expression.")} />
  ),
  integer: (props: ControlProps) => <NumberField {...common(props)} {...counted(props)} />,
  seconds: (props: ControlProps) => <DurationField {...common(props)} {...counted(props)} />,
  suggest: Suggest,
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
      nothingFoundMessage={props.field.unlisted ?? t("No such task")}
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
  if (control === "integer" || control === "seconds") return parseWhole(asText(value)) === undefined ? "value" : control;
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
