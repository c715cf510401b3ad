import { Checkbox, Divider, Group, NumberInput, TextInput } from "@mantine/core";
import { api, path, type Rollout } from "../api";
import { refsOf } from "../graph/task";
import { FormDialog } from "../ui/dialog";
import { useFields } from "../ui/fields";
import { useRegistered, WorkflowInput } from "../ui/workflows";
import { SkillFields, useSkillForm } from "./SkillFields";

export function RolloutDialog() {
  const skill = useSkillForm();
  const { values, value, text, flag } = useFields({
    name: "",
    workflowName: "",
    query: "",
    percent: 100,
    haltAfterFailures: "" as number | "",
    includeFuture: false,
    dryRun: false,
  });
  const definition = useRegistered(values.workflowName);
  const create = () =>
    api.post("/rollouts", { ...values, haltAfterFailures: values.haltAfterFailures || undefined, skill: skill.skill() });
  return (
    <FormDialog
      title="New rollout"
      verb={values.dryRun ? "Count" : "Roll out"}
      size="lg"
      submit={create}
      done={`Began ${values.name}.`}
    >
      <Group grow>
        <TextInput label="Name" required data-autofocus {...text("name")} />
        <WorkflowInput required {...value("workflowName")} />
      </Group>
      <TextInput label="Only runs that match" placeholder={'labels.city = "Oslo"'} {...text("query")} />
      <Group grow>
        <NumberInput label="Share of them" required suffix="%" min={0} max={100} allowDecimal={false} {...value("percent")} />
        <NumberInput
          label="Halt after this many failures"
          placeholder="Never"
          min={1}
          allowDecimal={false}
          {...value("haltAfterFailures")}
        />
      </Group>
      <Group>
        <Checkbox label="Also give it to new runs" {...flag("includeFuture")} />
        <Checkbox label="Dry run: only count" {...flag("dryRun")} />
      </Group>
      <Divider mt="xs" />
      <SkillFields form={skill} refs={definition ? refsOf(definition) : []} />
    </FormDialog>
  );
}

export function RaiseDialog({ rollout: { name, percent } }: { rollout: Rollout }) {
  const { values, value } = useFields({ percent: 100 });
  return (
    <FormDialog
      title={`Widen ${name}`}
      verb="Widen"
      submit={() => api.put(path`/rollouts/${name}`, values)}
      done={`Widened ${name}.`}
    >
      <NumberInput
        label="Share of runs"
        description={`It is ${percent}% now, and cannot be lowered.`}
        required
        data-autofocus
        suffix="%"
        min={percent}
        max={100}
        allowDecimal={false}
        {...value("percent")}
      />
    </FormDialog>
  );
}
