import "./form.css";
import { ActionIcon, Button, Group, Menu, Stack, Switch, Text } from "@mantine/core";
import { IconChevronDown, IconPlus, IconX } from "@tabler/icons-react";
import { type ReactNode, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { DraftInput } from "./DraftInput";
import { ExpressionInput } from "./ExpressionInput";
import { freeName, isNumeral, type Json, type Members, Numeral, renameKey, setIn } from "./json";
import { reshape, shapes } from "./shapes";
import { t } from "./text";

const nouns = {
  action: t("action"),
  branch: t("branch"),
  case: t("case"),
  default: t("default"),
  field: t("field"),
  header: t("header"),
  input: t("input"),
  item: t("item"),
  label: t("label"),
  output: t("output"),
  variable: t("variable"),
};

/** What a row is called. A new member is named so too. */
export type Noun = keyof typeof nouns;

interface Props<Value = Json> {
  /** Names the value to those who cannot see it. */
  name: string;
  value: Value;
  onChange: (value: Value) => void;
}

function ShapeItems({ value, onChange }: Omit<Props, "name">) {
  const results = shapes.map((shape) => ({ name: shape.name, result: reshape(value, shape) }));
  return (
    <>
      {results.map(({ name, result }) => (
        <Menu.Item key={name} disabled={result === undefined} onClick={() => result !== undefined && onChange(result)}>
          {name}
        </Menu.Item>
      ))}
      {results.some(({ result }) => result === undefined) && (
        <Menu.Label maw={180}>{t("The greyed types cannot hold this value. Empty it first.")}</Menu.Label>
      )}
    </>
  );
}

export function ShapeMenu({ name, value, onChange }: Props) {
  return (
    <Menu position="bottom-end" shadow="md">
      <Menu.Target>
        <Button
          size="compact-xs"
          variant="subtle"
          color="gray"
          c="dimmed"
          fw={400}
          flex="none"
          aria-label={t("Type of {{name}}", { name })}
        >
          {shapes.find((shape) => shape.holds(value))?.name}
          <IconChevronDown size={11} style={{ marginLeft: 2 }} />
        </Button>
      </Menu.Target>
      <Menu.Dropdown>
        <ShapeItems value={value} onChange={onChange} />
      </Menu.Dropdown>
    </Menu>
  );
}

/** Edits any JSON value without showing JSON. */
export function ValueEditor({ name, value, onChange }: Props) {
  if (typeof value === "string") return <ExpressionInput aria-label={name} value={value} onChange={onChange} />;
  if (typeof value === "boolean") {
    return <Switch size="xs" aria-label={name} checked={value} onChange={(event) => onChange(event.currentTarget.checked)} />;
  }
  if (value instanceof Numeral) {
    const refuse = (text: string) => (isNumeral(text) ? undefined : t("This must be a number."));
    return (
      <DraftInput eager aria-label={name} value={value.text} refuse={refuse} onCommit={(text) => onChange(new Numeral(text))} />
    );
  }
  if (value === null) return null;
  return (
    <div className="nested">
      {value instanceof Map ? (
        <MembersEditor noun="field" value={value} onChange={onChange} />
      ) : (
        <ItemsEditor name={name} value={value} onChange={onChange} />
      )}
    </div>
  );
}

function Entry({ head, onRemove, ...editor }: Props & { head: ReactNode; onRemove: () => void }) {
  const small = typeof editor.value === "boolean";
  return (
    <div className="entry">
      <Group gap={2} wrap="nowrap">
        {head}
        {small && <ValueEditor {...editor} />}
        <ShapeMenu {...editor} />
        <RemoveButton label={t("Remove {{name}}", { name: editor.name })} onClick={onRemove} />
      </Group>
      {!small && <ValueEditor {...editor} />}
    </div>
  );
}

export function RemoveButton({ label, onClick }: { label: string; onClick: () => void }) {
  return (
    <ActionIcon size="sm" variant="subtle" color="gray" c="dimmed" aria-label={label} title={label} onClick={onClick}>
      <IconX size={13} />
    </ActionIcon>
  );
}

export function AddButton({ noun, onClick }: { noun: Noun; onClick: () => void }) {
  return (
    <Button size="compact-xs" variant="subtle" w="fit-content" leftSection={<IconPlus size={12} />} onClick={onClick}>
      {t("Add {{noun}}", { noun: nouns[noun] })}
    </Button>
  );
}

const FIRST_ROWS = 25;

/** Shows only the first rows of a long list until it is asked for more. */
function Rows({ rows, noun, onAdd }: { rows: ReactNode[]; noun: Noun; onAdd: () => void }) {
  const [shown, setShown] = useState(FIRST_ROWS);
  const list = useRef<HTMLDivElement>(null);
  function add() {
    flushSync(() => {
      setShown(Math.max(shown, rows.length + 1));
      onAdd();
    });
    const input = list.current?.querySelector<HTMLInputElement>(":scope > .entry:last-of-type :is(input, textarea)");
    input?.focus();
    input?.select();
  }
  return (
    <Stack gap={8} ref={list}>
      {rows.slice(0, shown)}
      {rows.length > shown ? (
        <Button size="compact-xs" variant="default" onClick={() => setShown(shown * 4)}>
          {t("Show more of {{total}}", { total: rows.length.toLocaleString() })}
        </Button>
      ) : (
        <AddButton noun={noun} onClick={add} />
      )}
    </Stack>
  );
}

function ItemsEditor({ name, value, onChange }: Props<Json[]>) {
  const rows = [...value.entries()].map(([i, item]) => (
    <Entry
      key={i}
      name={`${name} ${i + 1}`}
      value={item}
      onChange={(changed) => onChange(value.with(i, changed))}
      onRemove={() => onChange(value.toSpliced(i, 1))}
      head={
        <Text size="xs" c="dimmed" flex={1}>
          {t("Item {{number}}", { number: i + 1 })}
        </Text>
      }
    />
  ));
  return <Rows rows={rows} noun="item" onAdd={() => onChange([...value, ""])} />;
}

interface MembersProps extends Omit<Props<Members>, "name"> {
  noun: Noun;
  /** Keys that have fields of their own elsewhere. */
  hidden?: string[];
}

export function MembersEditor({ noun, value, onChange, hidden = [] }: MembersProps) {
  const taken = new Set([...value.keys(), ...hidden]);
  // Rows are keyed by position, so that one keeps its focus when it is renamed.
  const rows = [...[...value].filter(([key]) => !hidden.includes(key)).entries()].map(([position, [key, member]]) => (
    <Entry
      key={position}
      name={key}
      value={member}
      onChange={(changed) => onChange(setIn(value, [key], changed))}
      onRemove={() => onChange(setIn(value, [key], undefined))}
      head={
        <DraftInput
          flex={1}
          variant="unstyled"
          classNames={{ input: "entry-name" }}
          aria-label={t("Name of {{noun}} {{key}}", { noun: nouns[noun], key })}
          value={key}
          refuse={(text) => (!text ? t("It needs a name.") : taken.has(text) ? t("This name is in use.") : undefined)}
          onCommit={(text) => onChange(renameKey(value, key, text))}
        />
      }
    />
  ));
  return <Rows rows={rows} noun={noun} onAdd={() => onChange(setIn(value, [freeName(noun, taken)], ""))} />;
}
