import { IconSparkles } from "@tabler/icons-react";
import { api, path } from "../api";
import { refsOf } from "../graph/task";
import { placeOf, SkillFields, useSkillForm } from "../rollouts/SkillFields";
import { FormDialog, useDialog } from "../ui/dialog";
import { humanize } from "../ui/format";
import { Act } from "../ui/role";
import { Status } from "../ui/Status";
import { Empty } from "../ui/states";
import { type Column, DataTable, Under } from "../ui/Table";
import { Time } from "../ui/Time";
import { accepted } from "./dialogs";
import type { Outline, RunSkill } from "./outline";

async function send(run: Outline, skill: object) {
  return accepted(await api.post(path`/workflow/${run.workflowId}/skills`, [skill]), ["ADDED", "REPLACED", "REMOVED"]);
}

/** Why a run takes no skill, if it does not. */
export function skillObstacle({ status, workflowDefinition }: Outline) {
  if (workflowDefinition.allowSkills === false) return "This workflow does not allow skills.";
  return (status === "COMPLETED" || status === "TERMINATED") && "This run has ended for good.";
}

export function SkillDialog({ run }: { run: Outline }) {
  const form = useSkillForm();
  return (
    <FormDialog
      title="Add a skill"
      verb="Add"
      size="lg"
      submit={() => send(run, form.skill())}
      done={(verdict) => `${humanize(verdict)} ${form.values.id}.`}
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
        title={`Remove ${id}?`}
        verb="Remove"
        danger
        submit={() => send(run, { id, version: version + 1, remove: true })}
        done={`Removed ${id}.`}
      >
        Only version {version + 2} or higher can add it to this run again.
      </FormDialog>,
    );
  const columns: Column<RunSkill>[] = [
    { title: "State", width: 128, cell: (skill) => <Status value={skill.state} /> },
    {
      title: "Skill",
      cell: (skill) => (
        <>
          <b>{skill.id}</b> <span className="dim">v{skill.version}</span>
          <Under>{skill.state === "REMOVED" ? undefined : placeOf(skill) + (skill.optional ? ", optional" : "")}</Under>
        </>
      ),
    },
    { title: "Sent by", cell: (skill) => skill.sender || <span className="dim">the API</span> },
    { title: "Sent", width: 150, cell: (skill) => <Time value={skill.time} /> },
    {
      title: "Actions",
      head: null,
      width: 110,
      right: true,
      cell: (skill) =>
        ["PENDING", "FAILED"].includes(skill.state) && (
          <Act size="xs" barred={skillObstacle(run)} onClick={() => remove(skill)}>
            Remove
          </Act>
        ),
    },
  ];
  const add = (
    <Act barred={skillObstacle(run)} onClick={() => open(<SkillDialog run={run} />)}>
      Add a skill
    </Act>
  );
  const empty = (
    <Empty icon={IconSparkles} title="No skills" action={add}>
      A skill adds tasks to this run alone, without changing its definition.
    </Empty>
  );
  return <DataTable rows={skills} rowKey={(skill) => skill.id} columns={columns} empty={empty} minWidth={620} />;
}
