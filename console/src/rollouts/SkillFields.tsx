import { Autocomplete, Checkbox, Group, Input, NumberInput, SegmentedControl, Select, TextInput } from "@mantine/core";
import { formatJson, type JsonObject, type Skill, useApi } from "../api";
import { ObjectField } from "../form/ObjectField";
import { JsonField, jsonIn, objectIn, useFields } from "../ui/fields";

const places = [
  { value: "before", label: "Before a task" },
  { value: "after", label: "After a task" },
  { value: "beside", label: "Now, beside the flow" },
];
const contents = [
  { value: "one", label: "One worker task" },
  { value: "list", label: "Any tasks, as JSON" },
];

export function useSkillForm() {
  const fields = useFields({
    id: "",
    version: 1,
    place: "before",
    ref: "",
    optional: false,
    content: "one",
    task: "",
    input: "{}",
    tasks: "",
  });
  const { id, version, place, ref, optional, content, task, input, tasks } = fields.values;
  const oneTask = () => [{ name: task, taskReferenceName: task, type: "SIMPLE", inputParameters: objectIn("Task input", input) }];
  return {
    ...fields,
    skill: (): Skill => ({
      id,
      version,
      optional,
      ...(place !== "beside" && { [place]: ref }),
      tasks: content === "one" ? oneTask() : (jsonIn("Tasks", tasks.trim() || "[]") as JsonObject[]),
    }),
  };
}

const template = formatJson([{ name: "risk_check", taskReferenceName: "check", type: "SIMPLE", inputParameters: {} }]);

/** The form of a skill. `refs` are the places that it may name. */
export function SkillFields({ form, refs }: { form: ReturnType<typeof useSkillForm>; refs: string[] }) {
  const { values, value, text, flag } = form;
  const taskDefs = useApi<{ name: string }[]>("/metadata/taskdefs");
  const chooseContent = (content: string) => {
    value("content").onChange(content);
    value("tasks").onChange(values.tasks || template);
  };
  return (
    <>
      <Group align="flex-start">
        <TextInput label="Skill id" required flex={1} data-autofocus {...text("id")} />
        <NumberInput label="Version" required min={1} allowDecimal={false} w={110} {...value("version")} />
      </Group>
      <Group align="flex-start" grow>
        <Select label="When" data={places} allowDeselect={false} {...value("place")} />
        {values.place !== "beside" && <Autocomplete label="Which task" required limit={100} data={refs} {...value("ref")} />}
      </Group>
      <Input.Wrapper label="What it runs" labelElement="div">
        <SegmentedControl
          fullWidth
          size="xs"
          aria-label="What it runs"
          data={contents}
          value={values.content}
          onChange={chooseContent}
        />
      </Input.Wrapper>
      {values.content === "one" ? (
        <>
          <Autocomplete
            label="Task type"
            required
            limit={50}
            data={taskDefs.data?.map(({ name }) => name) ?? []}
            {...value("task")}
          />
          <ObjectField label="Task input" height={84} {...value("input")} />
        </>
      ) : (
        <JsonField label="Tasks" height={200} {...value("tasks")} />
      )}
      <Checkbox label="Let the run go on if the skill fails" {...flag("optional")} />
    </>
  );
}

export const placeOf = ({ before, after }: { before?: string; after?: string }) =>
  before ? `before ${before}` : after ? `after ${after}` : "beside the flow";
