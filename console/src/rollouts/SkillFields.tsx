import { Autocomplete, Checkbox, Input, SegmentedControl, Select, TextInput } from "@mantine/core";
import { formatJson, useApi } from "../api";
import { NumberField } from "../form/AmountFields";
import { ObjectField } from "../form/ObjectField";
import { FieldRow, JsonField, jsonIn, objectIn, type useFields } from "../ui/fields";
import { t } from "./text";

const places = [
  { value: "before", label: t("Before a task") },
  { value: "after", label: t("After a task") },
  { value: "beside", label: t("Now, beside the flow") },
];
const contents = [
  { value: "one", label: t("One worker task") },
  { value: "list", label: t("Any tasks, as JSON") },
];

export const blankSkill = {
  id: "",
  version: 1 as number | undefined,
  remove: false,
  place: "before",
  ref: "",
  optional: false,
  content: "one",
  task: "",
  input: "{}",
  tasks: formatJson([{ name: "risk_check", taskReferenceName: "check", type: "SIMPLE", inputParameters: {} }]),
};
type SkillValues = typeof blankSkill;

export function skillOf({ id, version, remove, place, ref, optional, content, task, input, tasks }: SkillValues) {
  if (remove) return { id, version, remove };
  const oneTask = () => [
    { name: task, taskReferenceName: task, type: "SIMPLE", inputParameters: objectIn(t("Task input"), input) },
  ];
  return {
    id,
    version,
    optional,
    ...(place !== "beside" && { [place]: ref }),
    tasks: content === "one" ? oneTask() : jsonIn(t("Tasks"), tasks || "[]"),
  };
}

interface Props {
  form: Pick<ReturnType<typeof useFields<SkillValues>>, "values" | "value" | "text" | "flag">;
  /** The places that it may name. */
  refs: string[];
}

export function SkillFields({ form: { values, value, text, flag }, refs }: Props) {
  const taskDefs = useApi<{ name: string }[]>("/metadata/taskdefs");
  const identity = (
    <FieldRow>
      <TextInput label={t("Skill id")} required data-autofocus {...text("id")} />
      <NumberField
        label={values.remove ? t("Version, above the one to remove") : t("Version")}
        required
        min={1}
        {...value("version")}
      />
    </FieldRow>
  );
  if (values.remove) return identity;
  return (
    <>
      {identity}
      <FieldRow>
        <Select label={t("When")} data={places} allowDeselect={false} {...value("place")} />
        {values.place !== "beside" && <Autocomplete label={t("Which task")} required limit={100} data={refs} {...value("ref")} />}
      </FieldRow>
      <Input.Wrapper label={t("What it runs")} labelElement="div">
        <SegmentedControl fullWidth size="xs" aria-label={t("What it runs")} data={contents} {...value("content")} />
      </Input.Wrapper>
      {values.content === "one" ? (
        <>
          <Autocomplete
            label={t("Task type")}
            required
            limit={50}
            data={taskDefs.data?.map(({ name }) => name) ?? []}
            {...value("task")}
          />
          <ObjectField label={t("Task input")} height={84} {...value("input")} />
        </>
      ) : (
        <JsonField label={t("Tasks")} height={200} {...value("tasks")} />
      )}
      <Checkbox label={t("Let the run go on if the skill fails")} {...flag("optional")} />
    </>
  );
}

export function placeOf({ before, after }: { before?: string; after?: string }) {
  if (before) return t("before {{ref}}", { ref: before });
  return after ? t("after {{ref}}", { ref: after }) : t("beside the flow");
}
