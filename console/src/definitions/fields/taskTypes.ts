import type { Schema } from "../../api";
import type { Field } from "../../form/Fields";
import { t } from "../text";

/** A row of the server's table of task types. One with a `form` needs no code in the console. */
export type TaskType = Schema["TaskKind"];
export type Form = Schema["TaskForm"];

export const formOf = (types: TaskType[], type: string) => types.find((one) => one.type === type)?.form;

const translations: Record<string, string> = {
  "HTTP call": t("HTTP call"),
  "Calls a URL": t("Calls a URL"),
  Method: t("Method"),
  Headers: t("Headers"),
  Body: t("Body"),
  "Read timeout (ms)": t("Read timeout (ms)"),
  "Kafka publish": t("Kafka publish"),
  "Publishes to a Kafka topic": t("Publishes to a Kafka topic"),
  "Wait for webhook": t("Wait for webhook"),
  "Waits for a delivery that matches": t("Waits for a delivery that matches"),
  "Matches: JSONPath and value": t("Matches: JSONPath and value"),
  "Give up after (s)": t("Give up after (s)"),
  Brokers: t("Brokers"),
  Topic: t("Topic"),
  Key: t("Key"),
  Value: t("Value"),
};

/** The table is in English. A text that the console has no translation of stays so. */
export const translated = (text: string) => (Object.hasOwn(translations, text) ? translations[text] : undefined) ?? text;

/** The fields of a form, as if its inputs stood in inputParameters themselves. */
export const fieldsOf = ({ inputs }: Form): Field[] =>
  inputs.map(({ key, label, control = "expression", options, example }) => ({
    label: translated(label),
    control: control as Field["control"],
    at: ["inputParameters", key],
    options,
    placeholder: example,
    noun: key === "headers" ? "header" : undefined,
  }));
