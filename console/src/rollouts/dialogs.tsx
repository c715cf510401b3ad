import { Checkbox, Divider, Group, SegmentedControl, Select, Text, TextInput } from "@mantine/core";
import { api, neutral, path, type Rollout, refusalAt, type Stored } from "../api";
import { NumberField } from "../form/AmountFields";
import { refsOf } from "../graph/task";
import { FormDialog } from "../ui/dialog";
import { FieldRow, useFields } from "../ui/fields";
import type { Submission } from "../ui/submission";
import { useVersions } from "../ui/versions";
import { useRegistered, WorkflowInput } from "../ui/workflows";
import { blankSkill, SkillFields, skillOf } from "./SkillFields";
import { t } from "./text";

export const rolloutRoute = (name: string) => path`/rollouts/${name}`;

const blank = {
  ...blankSkill,
  name: "",
  workflowName: "",
  query: "",
  percent: 100 as number | undefined,
  haltAfterFailures: undefined as number | undefined,
  includeFuture: false,
  dryRun: false,
  upgrade: false,
  toVersion: "",
};

const purposes = [
  { value: "give", label: t("Give a skill") },
  { value: "remove", label: t("Remove a skill") },
  { value: "upgrade", label: t("Upgrade") },
];

export function RolloutDialog({ preset }: { preset?: Partial<typeof blank> }) {
  const paths = { id: ["skill.id"], version: ["skill.version"], tasks: ["skill.tasks"], toVersion: ["version"] };
  const form = useFields({ ...blank, ...preset }, paths);
  const { values, value, text, flag } = form;
  const { name, workflowName, query, percent, haltAfterFailures, includeFuture, dryRun, remove, upgrade } = values;
  const definition = useRegistered(workflowName);
  const versions = useVersions(workflowName, upgrade && definition !== undefined)?.map(String) ?? [];
  const toVersion = versions.includes(values.toVersion) ? values.toVersion : versions[0];
  const giving = !remove && !upgrade;
  function choose(purpose: string) {
    form.set("remove", purpose === "remove");
    form.set("upgrade", purpose === "upgrade");
  }
  async function create({ review, save }: Submission) {
    if (upgrade && toVersion === undefined) throw refusalAt("workflowName", t("Choose a registered workflow."));
    const forGiving = giving && { haltAfterFailures, includeFuture };
    const gift = upgrade ? { version: Number(toVersion) } : { skill: skillOf(values) };
    const rollout = { name, workflowName, query: query || undefined, percent, dryRun, ...forGiving, ...gift };
    await review("/rollouts/review", rollout);
    await save("POST", "/rollouts", rollout, rolloutRoute(name));
  }
  return (
    <FormDialog
      title={t("New rollout")}
      verb={dryRun ? t("Count") : t("Roll out")}
      size="lg"
      form={form}
      submit={create}
      done={neutral(t("Began {{name}}. Its card shows what the runs answer.", { name }))}
    >
      <SegmentedControl
        aria-label={t("What it does")}
        data={purposes}
        value={upgrade ? "upgrade" : remove ? "remove" : "give"}
        onChange={choose}
      />
      <FieldRow>
        <TextInput label={t("Name")} required data-autofocus {...text("name")} />
        <WorkflowInput required {...value("workflowName")} />
      </FieldRow>
      <TextInput label={t("Only runs that match")} placeholder={'labels.city = "Oslo"'} {...text("query")} />
      <FieldRow>
        <NumberField label={t("Share of them")} required unit="%" max={100} {...value("percent")} />
        {upgrade && (
          <Select
            label={t("To version")}
            allowDeselect={false}
            data={versions}
            {...value("toVersion")}
            value={toVersion ?? null}
          />
        )}
        {giving && (
          <NumberField
            label={t("Halt after this many failures")}
            placeholder={t("Never")}
            min={1}
            {...value("haltAfterFailures")}
          />
        )}
      </FieldRow>
      <Group>
        {giving && <Checkbox label={t("Also give it to new runs")} {...flag("includeFuture")} />}
        <Checkbox label={t("Dry run: only count")} {...flag("dryRun")} />
      </Group>
      {!upgrade && <Divider mt="xs" />}
      {!upgrade && <SkillFields form={form} refs={definition ? refsOf(definition) : []} />}
    </FormDialog>
  );
}

export function RaiseDialog({ stored }: { stored: Stored<Rollout> }) {
  const { name, percent: present } = stored.value;
  const form = useFields({ percent: undefined as number | undefined });
  const { percent = 0 } = form.values;
  async function raise({ base = stored.value, save }: Submission<Rollout>) {
    if (percent <= base.percent) {
      throw refusalAt("percent", t("It is {{percent}}% already. Choose more.", { percent: base.percent }));
    }
    await save("PUT", stored.route, { percent });
    return base.state;
  }
  const done = (state: string) =>
    state === "PAUSED" || state === "HALTED"
      ? neutral(t("Set {{name}} to {{percent}}%. It reaches no run until it is resumed.", { name, percent }))
      : t("Widened {{name}} to {{percent}}%.", { name, percent });
  return (
    <FormDialog title={t("Widen {{name}}", { name })} verb={t("Widen")} form={form} stored={stored} submit={raise} done={done}>
      <NumberField
        label={t("Share of runs")}
        description={t("It is {{percent}}% now. A share cannot be lowered again.", { percent: present })}
        required
        data-autofocus
        unit="%"
        max={100}
        {...form.value("percent")}
      />
    </FormDialog>
  );
}

export function ApplyDialog({ rollout: { name, percent } }: { rollout: Rollout }) {
  return (
    <FormDialog
      title={t("Make {{name}} real?", { name })}
      verb={t("Roll out")}
      submit={() => api.post(`${rolloutRoute(name)}/apply`)}
      done={neutral(t("Began {{name}}. Its card shows what the runs answer.", { name }))}
    >
      <Text size="sm">
        {t("It changes {{percent}}% of the matching runs, including those that started since the dry run, and counts afresh.", {
          percent,
        })}
      </Text>
    </FormDialog>
  );
}
