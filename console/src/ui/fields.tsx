import { Input, TagsInput, type TagsInputProps } from "@mantine/core";
import { type ChangeEvent, type ReactNode, useState } from "react";
import { type JsonObject, parseJson, parseObject, type ValidationError } from "../api";
import { faultAt, useBlock } from "../form/state";
import { JsonEditor } from "./Code";
import { t } from "./text";

type Keys<Values, Kind> = { [Name in keyof Values]: Values[Name] extends Kind ? Name : never }[keyof Values];

/** What a FormDialog needs of useFields. */
export interface Form {
  typed: object;
  faults: ValidationError[];
  mark(faults: ValidationError[]): void;
}

/**
 * Holds a form's values, and gives the props that tie an input to one of them.
 * The server's faults mark the input of the same name, or the one for which `paths` lists their path.
 */
export function useFields<Values extends object>(initial: Values, paths: { [Name in keyof Values]?: string[] } = {}) {
  const [typed, setTyped] = useState(initial);
  const [faults, mark] = useState<ValidationError[]>([]);
  function set(name: keyof Values, value: unknown) {
    setTyped((old) => ({ ...old, [name]: value }));
    mark([]);
  }
  function marked(name: keyof Values): { error?: string } {
    const error = faultAt(faults, String(name), ...(paths[name] ?? []));
    return error ? { error } : {};
  }
  const trimmed = Object.entries(typed).map(([name, value]) => [name, typeof value === "string" ? value.trim() : value]);
  return {
    /** With texts trimmed. */
    values: Object.fromEntries(trimmed) as Values,
    /** As typed, for text in which spaces count, such as a secret. */
    typed,
    faults,
    mark,
    set,
    /** For inputs that report their value. */
    value: <Name extends keyof Values>(name: Name) => ({
      value: typed[name],
      onChange: (value: unknown) => set(name, value),
      ...marked(name),
    }),
    text: (name: Keys<Values, string>) => ({
      value: typed[name] as string,
      onChange: (event: ChangeEvent<{ value: string }>) => set(name, event.target.value),
      ...marked(name),
    }),
    flag: (name: Keys<Values, boolean>) => ({ checked: typed[name] as boolean, onChange: () => set(name, !typed[name]) }),
  };
}

/** Inputs side by side, or on a phone one above another. */
export const FieldRow = ({ children }: { children: ReactNode }) => <div className="field-row">{children}</div>;

interface JsonFieldProps {
  label: string;
  description?: string;
  value: string;
  onChange: (text: string) => void;
  error?: string;
  height?: number;
}

export function JsonField({ label, description, error, height = 140, ...editor }: JsonFieldProps) {
  return (
    <Input.Wrapper label={label} description={description} error={error} labelElement="div" descriptionProps={{ mb: 5 }}>
      <JsonEditor label={label} height={height} {...editor} />
    </Input.Wrapper>
  );
}

function readField<Value>(label: string, read: () => Value): Value {
  try {
    return read();
  } catch (error) {
    throw new Error(`${label}: ${(error as Error).message}`);
  }
}

/** Reads a JsonField that holds an object, or nothing. Its error names the field. */
export const objectIn = (label: string, text: string): JsonObject => readField(label, () => parseObject(text.trim() || "{}"));

/** Like objectIn, for a field that may hold any JSON. */
export const jsonIn = (label: string, text: string) => readField(label, () => parseJson(text.trim() || "{}"));

function splitLabel(label: string): [string, string] {
  const [key = "", ...value] = label.split("=");
  return [key.trim(), value.join("=").trim()];
}

/** Reads the labels of a LabelsField. */
export const labelPairs = (typed: string[]) => typed.map(splitLabel);

function refuseLabels(typed: string[]): string | undefined {
  const pairs = labelPairs(typed);
  const bare = typed.find((label) => splitLabel(label).includes(""));
  if (bare !== undefined) return t("Write {{label}} as key=value.", { label: bare });
  const twice = pairs.find(([key], i) => pairs.findIndex(([other]) => other === key) < i);
  return twice && t("The label {{key}} can have only one value.", { key: twice[0] });
}

/** Labels as key=value. One without a value, or a key given twice, blocks the form. */
export function LabelsField({ error, ...input }: TagsInputProps & { value: string[] }) {
  const refusal = refuseLabels(input.value);
  useBlock(refusal !== undefined);
  return <TagsInput label={t("Labels")} placeholder={t("key=value")} splitChars={[]} error={refusal ?? error} {...input} />;
}

/** The value of a datetime-local input for a moment, in the viewer's zone. */
export const localInput = (millis: number) =>
  new Date(millis - new Date(millis).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

export const zones = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];
