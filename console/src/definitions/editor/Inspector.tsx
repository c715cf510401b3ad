import { Group, Input, Stack, Text } from "@mantine/core";
import { IconArrowsMove, IconCopy, IconTrash } from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import { DraftInput } from "../../form/DraftInput";
import { References } from "../../form/ExpressionInput";
import { type Field, Fields } from "../../form/Fields";
import { asList, asMembers, freeName, type Json, type Members, renameKey, setIn } from "../../form/json";
import { faultAt, serverPath } from "../../form/state";
import { AddButton, type Noun, RemoveButton } from "../../form/ValueEditor";
import { KindIcon, kindOf } from "../../graph";
import { isSwitch, type Path, pointer } from "../../graph/task";
import { Command } from "../../ui/buttons";
import { useWorkflowNames } from "../../ui/workflows";
import { replaceTasks } from "../document/edits";
import { rename } from "../document/rename";
import { setField } from "../document/settings";
import { isWithin, refsOf, type Step, stepsOf } from "../document/steps";
import { moreWorkflowFields, workflowFields } from "../fields/definitionFields";
import { mainFields, moreFields } from "../fields/taskFields";
import { formOf, translated } from "../fields/taskTypes";
import { useTaskDefs, useTaskTypes } from "../server";
import { t, tn } from "../text";
import { useReferences } from "./completion";
import { type Finding, isAbout, sentence } from "./findings";
import type { Session } from "./history";
import { SeverityIcon } from "./Problems";
import { Undoing } from "./Undoing";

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
  const types = useTaskTypes();
  const workflows = useWorkflowNames();
  const own = findings.filter((finding) => isAbout(finding, step?.id, step?.ref));

  const [shelved] = useState(() => new Map<string, string>());
  function set(at: Path, value: Json | undefined) {
    const changed = step ? setIn(doc, step.path, setField(step, at, value, shelved)) : setIn(doc, at, value);
    edit({ doc: changed }, pointer([...(step?.path ?? []), ...at]));
  }
  const errors = own.flatMap(({ severity, field, message }) => (severity === "error" ? { path: field, message } : []));
  const errorAt = (at: Path) => faultAt(errors, serverPath(at));
  const form = (fields: Field[]) => <Fields fields={fields} of={step?.task ?? doc} onChange={set} errorAt={errorAt} />;

  return (
    <References value={useReferences(session, step)}>
      <Stack key={step?.id} gap="sm" className="properties">
        {step ? (
          <Group gap={8} wrap="nowrap">
            <KindIcon type={step.type} size={28} />
            <Text fw={600} flex={1} className="clip">
              {translated(formOf(types, step.type)?.title ?? kindOf(step.type).label)}
            </Text>
            <Group gap={0} wrap="nowrap">
              <Command label={t("Move to…")} icon={IconArrowsMove} onClick={commands.move} />
              <Command label={t("Duplicate")} icon={IconCopy} onClick={commands.duplicate} />
              <Command label={t("Delete")} icon={IconTrash} onClick={commands.remove} />
            </Group>
          </Group>
        ) : (
          <Text fw={600} lh="28px">
            {t("Workflow")}
          </Text>
        )}
        {step && (
          <DraftInput
            label={t("Reference")}
            value={step.ref}
            refuse={(text) => refusalOfRef(text, doc, step)}
            onCommit={(text) => edit({ doc: rename(doc, step, text) })}
          />
        )}
        {form(step ? mainFields(doc, step, { types, tasks, workflows }) : workflowFields)}
        {step && isSwitch(step.type) && <Cases session={session} step={step} />}
        {step?.type === "FORK_JOIN" && <Branches session={session} step={step} />}
        {step && (
          <Undoing
            session={session}
            step={step}
            known={{ types, tasks, workflows }}
            errorAt={errorAt}
            refuseRef={(text) => refusalOfRef(text, doc, step)}
          />
        )}
        <details className="more">
          <summary>{t("More settings")}</summary>
          <Stack gap="sm" pt="sm">
            {form(step ? moreFields(step, types) : moreWorkflowFields(workflows))}
          </Stack>
        </details>
      </Stack>
      {own.length > 0 && (
        <ul className="findings" aria-label={t("Problems here")}>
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

function refusalOfRef(text: string, doc: Members, step: Step): string | undefined {
  if (!text) return t("A task needs a reference.");
  if (refsOf(doc).has(text) || text === "workflow") return t("This reference is in use.");
  const loops = stepsOf(doc).filter(({ type, path }) => type === "DO_WHILE" && isWithin(step.path, path));
  if (loops.some(({ task }) => asMembers(task.get("inputParameters")).has(text))) {
    return t("The loop has an input of this name, which its condition could then no longer read.");
  }
  return /^[\p{L}\p{M}\p{N}_-]+$/u.test(text)
    ? undefined
    : t("Use letters, digits, _ and -, so that other tasks can refer to it.");
}

function Parts({ label, noun, onAdd, children }: { label: string; noun: Noun; onAdd: () => void; children: ReactNode }) {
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
    <Parts label={t("Cases")} noun="case" onAdd={() => edit({ doc: setIn(doc, [...path, freeName("case", cases)], []) })}>
      {[...[...cases.keys()].entries()].map(([position, key]) => (
        <Group key={position} gap={4} wrap="nowrap">
          <DraftInput
            flex={1}
            aria-label={t("Case {{number}}", { number: position + 1 })}
            value={key}
            refuse={(text) => (cases.has(text) ? t("There is such a case already.") : undefined)}
            onCommit={(text) => edit({ doc: setIn(doc, path, renameKey(cases, key, text)) })}
          />
          <RemoveButton
            label={t("Remove case {{key}}", { key })}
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
    <Parts label={t("Branches")} noun="branch" onAdd={() => edit({ doc: setIn(doc, path, [...branches, []]) })}>
      {[...branches.entries()].map(([i, branch]) => (
        <Group key={i} gap={4} justify="space-between">
          <Text size="sm">
            {t("Branch {{number}}", { number: i + 1 })}{" "}
            <span className="dim">· {tn(asList(branch).length, "{{count}} task", "{{count}} tasks")}</span>
          </Text>
          <RemoveButton
            label={t("Remove branch {{number}}", { number: i + 1 })}
            onClick={() => edit({ doc: replaceTasks(doc, [...path, i], undefined) })}
          />
        </Group>
      ))}
    </Parts>
  );
}
