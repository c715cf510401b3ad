import { Group, Input, Stack, Text } from "@mantine/core";
import { IconArrowsMove, IconCopy, IconTrash } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { DraftInput } from "../../form/DraftInput";
import { References } from "../../form/ExpressionInput";
import { type Field, Fields } from "../../form/Fields";
import { asList, asMembers, freeName, type Json, renameKey, setIn } from "../../form/json";
import { AddButton, RemoveButton } from "../../form/ValueEditor";
import { KindIcon, kindOf } from "../../graph";
import { isSwitch, type Path, pointer } from "../../graph/task";
import { Command } from "../../ui/buttons";
import { plural } from "../../ui/format";
import { useWorkflowNames } from "../../ui/workflows";
import { replaceTasks } from "../document/edits";
import { rename } from "../document/rename";
import { refsOf, type Step } from "../document/steps";
import { moreWorkflowFields, workflowFields } from "../fields/definitionFields";
import { mainFields, moreFields } from "../fields/taskFields";
import { useTaskDefs } from "../server";
import { useReferences } from "./completion";
import { type Finding, isAbout, sentence, serverPath } from "./findings";
import type { Session } from "./history";
import { SeverityIcon } from "./Problems";

/** What can be done to the selected task. */
export interface TaskCommands {
  move: () => void;
  duplicate: () => void;
  remove: () => void;
}

interface Props {
  session: Session;
  /** Without one, the form is the workflow's own. */
  step?: Step;
  findings: Finding[];
  commands: TaskCommands;
}

export function Inspector({ session, step, findings, commands }: Props) {
  const { doc, edit } = session;
  const tasks = useTaskDefs().data?.map((def) => def.name) ?? [];
  const workflows = useWorkflowNames();
  const own = findings.filter((finding) => isAbout(finding, step?.id, step?.ref));

  function set(at: Path, value: Json | undefined) {
    const path = [...(step?.path ?? []), ...at];
    edit({ doc: setIn(doc, path, value) }, pointer(path));
  }
  const errorAt = (at: Path) => own.find(({ severity, field }) => severity === "error" && field === serverPath(at))?.message;
  const form = (fields: Field[]) => <Fields fields={fields} of={step?.task ?? doc} onChange={set} errorAt={errorAt} />;

  return (
    <References value={useReferences(session, step)}>
      <Stack key={step?.id} gap="sm" className="properties">
        {step ? (
          <Group gap={8} wrap="nowrap">
            <KindIcon type={step.type} size={28} />
            <Text fw={600} flex={1} className="clip">
              {kindOf(step.type).label}
            </Text>
            <Group gap={0} wrap="nowrap">
              <Command label="Move to…" icon={IconArrowsMove} onClick={commands.move} />
              <Command label="Duplicate" icon={IconCopy} onClick={commands.duplicate} />
              <Command label="Delete" icon={IconTrash} onClick={commands.remove} />
            </Group>
          </Group>
        ) : (
          <Text fw={600} lh="28px">
            Workflow
          </Text>
        )}
        {step && (
          <DraftInput
            label="Reference"
            value={step.ref}
            refuse={(text) => refusalOfRef(text, refsOf(doc))}
            onCommit={(text) => edit({ doc: rename(doc, step, text) })}
          />
        )}
        {form(step ? mainFields(doc, step, { tasks, workflows }) : workflowFields)}
        {step && isSwitch(step.type) && <Cases session={session} step={step} />}
        {step?.type === "FORK_JOIN" && <Branches session={session} step={step} />}
        <details className="more">
          <summary>More settings</summary>
          <Stack gap="sm" pt="sm">
            {form(step ? moreFields(step) : moreWorkflowFields(workflows))}
          </Stack>
        </details>
      </Stack>
      {own.length > 0 && (
        <ul className="findings" aria-label="Problems here">
          {[...own.entries()].map(([i, finding]) => (
            <li key={i}>
              <SeverityIcon severity={finding.severity} />
              <span className="wrap">{sentence(finding)}</span>
            </li>
          ))}
        </ul>
      )}
    </References>
  );
}

function refusalOfRef(text: string, used: Set<string>): string | undefined {
  if (!text) return "A task needs a reference.";
  if (used.has(text) || text === "workflow") return "This reference is in use.";
  return /^[\p{L}\p{M}\p{N}_-]+$/u.test(text) ? undefined : "Use letters, digits, _ and -, so that other tasks can refer to it.";
}

function Parts({ label, noun, onAdd, children }: { label: string; noun: string; onAdd: () => void; children: ReactNode }) {
  return (
    <Stack gap={6} role="group" aria-label={label}>
      <Input.Label size="xs" labelElement="div">
        {label}
      </Input.Label>
      {children}
      <AddButton noun={noun} onClick={onAdd} />
    </Stack>
  );
}

function Cases({ session: { doc, edit }, step }: { session: Session; step: Step }) {
  const path = [...step.path, "decisionCases"];
  const cases = asMembers(step.task.get("decisionCases"));
  return (
    <Parts label="Cases" noun="case" onAdd={() => edit({ doc: setIn(doc, [...path, freeName("case", cases)], []) })}>
      {[...[...cases.keys()].entries()].map(([position, key]) => (
        <Group key={position} gap={4} wrap="nowrap">
          <DraftInput
            flex={1}
            aria-label={`Case ${position + 1}`}
            value={key}
            refuse={(text) => (cases.has(text) ? "There is such a case already." : undefined)}
            onCommit={(text) => edit({ doc: setIn(doc, path, renameKey(cases, key, text)) })}
          />
          <RemoveButton
            label={`Remove case ${key}`}
            onClick={() => edit({ doc: replaceTasks(doc, [...path, key], undefined) })}
          />
        </Group>
      ))}
    </Parts>
  );
}

function Branches({ session: { doc, edit }, step }: { session: Session; step: Step }) {
  const path = [...step.path, "forkTasks"];
  const branches = asList(step.task.get("forkTasks"));
  return (
    <Parts label="Branches" noun="branch" onAdd={() => edit({ doc: setIn(doc, path, [...branches, []]) })}>
      {[...branches.entries()].map(([i, branch]) => (
        <Group key={i} gap={4} justify="space-between">
          <Text size="sm">
            Branch {i + 1} <span className="dim">· {plural(asList(branch).length, "task")}</span>
          </Text>
          <RemoveButton
            label={`Remove branch ${i + 1}`}
            onClick={() => edit({ doc: replaceTasks(doc, [...path, i], undefined) })}
          />
        </Group>
      ))}
    </Parts>
  );
}
