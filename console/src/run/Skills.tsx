import { IconSparkles } from "@tabler/icons-react";
import { api, path } from "../api";
import { refsOf } from "../graph/task";
import { blankSkill, placeOf, SkillFields, skillOf } from "../rollouts/SkillFields";
import { FormDialog, useDialog } from "../ui/dialog";
import { useFields } from "../ui/fields";
import { Act } from "../ui/role";
import { Status } from "../ui/Status";
import { Empty } from "../ui/states";
import { type Column, DataTable, Under } from "../ui/Table";
import { Time } from "../ui/Time";
import { accepted, alreadyHas } from "./dialogs";
import type { Outline, RunSkill } from "./outline";
import { t } from "./text";

async function send(run: Outline, skill: object) {
  return accepted(await api.post(path`/workflow/${run.workflowId}/skills`, [skill]), ["ADDED", "REPLACED", "REMOVED"]);
}

/** Why a run takes no skill, if it does not. */
export function skillObstacle({ status, workflowDefinition }: Outline) {
  if (workflowDefinition.allowSkills === false) return t("This workflow does not allow skills.");
  return (status === "COMPLETED" || status === "TERMINATED") && t("This run has ended for good.");
}

export function SkillDialog({ run }: { run: Outline }) {
  const form = useFields(blankSkill);
  const { id, version } = form.values;
  return (
    <FormDialog
      title={t("Add a skill")}
      verb={t("Add")}
      size="lg"
      form={form}
      submit={() => send(run, skillOf(form.values))}
      done={(verdict) => (verdict === "DUPLICATE" ? alreadyHas(id) : t("The run has {{id}} v{{version}} now.", { id, version }))}
    >
      <SkillFields form={form} refs={refsOf(run.workflowDefinition)} />
    </FormDialog>
  );
}

export function Skills({ run, skills }: { run: Outline; skills: RunSkill[] }) {
  const { open } = useDialog();
  const remove = ({ id, version }: RunSkill) =>
    open(
      <FormDialog
        title={t("Remove {{id}}?", { id })}
        verb={t("Remove")}
        danger
        submit={() => send(run, { id, version: version + 1, remove: true })}
        done={t("Removed {{id}}.", { id })}
      >
        {t("Only version {{version}} or higher can add it to this run again.", { version: version + 2 })}
      </FormDialog>,
    );
  const columns: Column<RunSkill>[] = [
    { title: t("State"), width: 128, cell: (skill) => <Status value={skill.state} /> },
    {
      title: t("Skill"),
      cell: (skill) => (
        <>
          <b>{skill.id}</b> <span className="dim">v{skill.version}</span>
          <Under>{skill.state === "REMOVED" ? undefined : placeOf(skill) + (skill.optional ? t(", optional") : "")}</Under>
        </>
      ),
    },
    { title: t("Sent by"), cell: (skill) => skill.sender || <span className="dim">{t("the API")}</span> },
    { title: t("Sent"), width: 150, cell: (skill) => <Time value={skill.time} /> },
    {
      title: t("Actions"),
      head: null,
      width: 110,
      right: true,
      cell: (skill) =>
        ["PENDING", "FAILED"].includes(skill.state) && (
          <Act size="xs" barred={skillObstacle(run)} onClick={() => remove(skill)}>
            {t("Remove")}
          </Act>
        ),
    },
  ];
  const add = (
    <Act barred={skillObstacle(run)} onClick={() => open(<SkillDialog run={run} />)}>
      {t("Add a skill")}
    </Act>
  );
  const empty = (
    <Empty icon={IconSparkles} title={t("No skills")} action={add}>
      {t("A skill adds tasks to this run alone, without changing its definition.")}
    </Empty>
  );
  return <DataTable rows={skills} rowKey={(skill) => skill.id} columns={columns} empty={empty} minWidth={620} />;
}
