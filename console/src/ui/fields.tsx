import { Input } from "@mantine/core";
import { type ChangeEvent, useState } from "react";
import { type JsonObject, parseJson, parseObject } from "../api";
import { JsonEditor } from "./Code";

type Keys<Values, Kind> = { [Name in keyof Values]: Values[Name] extends Kind ? Name : never }[keyof Values];

/** Holds a form's values, and gives the props that tie an input to one of them. */
export function useFields<Values extends object>(initial: Values) {
  const [values, setValues] = useState(initial);
  const set = (name: keyof Values, value: unknown) => setValues((old) => ({ ...old, [name]: value }));
  return {
    values,
    /** For inputs that report their value. */
    value: <Name extends keyof Values>(name: Name) => ({ value: values[name], onChange: (value: unknown) => set(name, value) }),
    text: (name: Keys<Values, string>) => ({
      value: values[name] as string,
      onChange: (event: ChangeEvent<{ value: string }>) => set(name, event.target.value),
    }),
    flag: (name: Keys<Values, boolean>) => ({ checked: values[name] as boolean, onChange: () => set(name, !values[name]) }),
  };
}

interface JsonFieldProps {
  label: string;
  description?: string;
  value: string;
  onChange: (text: string) => void;
  height?: number;
}

export function JsonField({ label, description, height = 140, ...editor }: JsonFieldProps) {
  return (
    <Input.Wrapper label={label} description={description} labelElement="div" descriptionProps={{ mb: 5 }}>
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

/** Reads labels that were typed as key=value. */
export const labelPairs = (typed: string[]) =>
  typed.map((label): [string, string] => {
    const [key = "", ...value] = label.split("=");
    return [key.trim(), value.join("=").trim()];
  });

/** The value of a datetime-local input for a moment, in the viewer's zone. */
export const localInput = (millis: number) =>
  new Date(millis - new Date(millis).getTimezoneOffset() * 60_000).toISOString().slice(0, 16);

export const zones = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])];
