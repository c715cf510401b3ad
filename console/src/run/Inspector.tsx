import { Anchor, Box, CloseButton, Group, Text, Title } from "@mantine/core";
import { IconCircleDashed } from "@tabler/icons-react";
import { useEffect, useRef } from "react";
import { within } from "../graph/task";
import { JsonView } from "../ui/Code";
import { Empty } from "../ui/states";
import { AttemptDetail } from "./AttemptDetail";
import { AttemptList } from "./AttemptList";
import { attemptsRoute } from "./attempts";
import { DynamicFork, ForEach } from "./FanOut";
import { useRunPart } from "./live";
import { type Attempt, countOf, FAILURES, isOpen, type Outline, progressOf, type RunSkill } from "./outline";
import { useSelection } from "./selection";
import { rich, t } from "./text";
import { undoingsOf } from "./undoing";

/** The attempt that the URL names, or else the one of a step that says most: a failure, or the newest. */
function useShownAttempt(run: Outline, ref: string, number: number): Attempt | undefined {
  const step = run.steps.find((step) => step.ref === ref);
  const hidesFailure = step && countOf(step.counts, FAILURES) > 0 && !FAILURES.includes(step.newest.status);
  // A dynamic fork's child has no step.
  const query = number ? { after: number - 1, size: 1 } : { ref, failed: hidesFailure, size: hidesFailure || !step ? 100 : 1 };
  const { data = [] } = useRunPart<Attempt[]>(attemptsRoute(run), query);
  const named = data.find((attempt) => attempt.number === number);
  if (named || (step && !hidesFailure)) return named ?? step?.newest;
  return data.find((attempt) => attempt.ref === ref && !attempt.retried) ?? step?.newest;
}

function definitionOf(run: Outline, skills: RunSkill[], ref: string) {
  const find = (tasks: RunSkill["tasks"], name: string) => [...within({ tasks })].find((task) => task.taskReferenceName === name);
  const skill = skills.find(({ id }) => ref === id || ref.startsWith(`${id}.`));
  return find(run.workflowDefinition.tasks, ref) ?? (skill && (find(skill.tasks, ref.slice(skill.id.length + 1)) ?? skill));
}

/** Leads from a task to its undoing, which has no card, and back. */
function Counterpart({ run, skills, stepRef }: { run: Outline; skills: RunSkill[]; stepRef: string }) {
  const { select } = useSelection();
  const [task, undoing] = [...undoingsOf(run, skills)].find((pair) => pair.includes(stepRef)) ?? [];
  if (!task || !run.steps.some(({ ref }) => ref === undoing)) return null;
  const other = task === stepRef ? undoing : task;
  const ref = (
    <Anchor component="button" inherit onClick={() => select(other ?? null)}>
      {other}
    </Anchor>
  );
  return <Text size="sm">{task === stepRef ? rich("Its undoing is {{ref}}", { ref }) : rich("It undoes {{ref}}", { ref })}</Text>;
}

export function Inspector({ run, skills, stepRef }: { run: Outline; skills: RunSkill[]; stepRef: string }) {
  const selection = useSelection();
  const step = run.steps.find(({ ref }) => ref === stepRef);
  const attempt = useShownAttempt(run, stepRef, selection.attempt);
  // A failure that is retried while it is selected gives way to what followed it. One picked from the history stays.
  const pickedWhileLatest = useRef(0);
  function choose(chosen: Attempt) {
    pickedWhileLatest.current = chosen.retried ? 0 : chosen.number;
    selection.select(stepRef, chosen);
  }
  useEffect(() => {
    if (attempt?.number !== selection.attempt) return;
    if (attempt.retried && attempt.number === pickedWhileLatest.current) selection.select(stepRef);
    pickedWhileLatest.current = attempt.retried ? 0 : attempt.number;
  });
  // What was picked in a list shows below it, perhaps out of sight.
  const detail = useRef<HTMLDivElement>(null);
  const picked = attempt?.number === selection.attempt && attempt.taskId;
  useEffect(() => {
    if (picked) detail.current?.scrollIntoView({ block: "nearest" });
  }, [picked]);
  const progress = step && progressOf(step);
  const FanOut = step?.forked ? DynamicFork : ForEach;
  const definition = attempt ? undefined : definitionOf(run, skills, stepRef);
  const type = (step?.newest ?? attempt)?.taskType;
  return (
    <aside className="panel inspector" aria-label={t("Task")}>
      <Group className="panel-head" gap="xs" wrap="nowrap">
        <Title order={2} className="clip">
          {stepRef}
        </Title>
        <Text size="xs" c="dimmed" className="clip mono" flex={1}>
          {type !== stepRef && type}
        </Text>
        <CloseButton aria-label={t("Close the task")} onClick={() => selection.select(null)} />
      </Group>
      <div className="inspector-body">
        <Counterpart run={run} skills={skills} stepRef={stepRef} />
        {step && progress && <FanOut run={run} step={step} progress={progress} chosen={attempt} choose={choose} />}
        {step && countOf(step.counts) + (step.forked ? 0 : step.retries) > 1 && (
          <AttemptList
            run={run}
            title={t("Attempts")}
            filter={{ ref: stepRef }}
            failedFirst={countOf(step.counts) > 1 && countOf(step.counts, FAILURES) > 0}
            chosen={attempt?.number ?? 0}
            choose={choose}
          />
        )}
        {attempt && (
          <Box ref={detail} mih={picked ? 380 : undefined}>
            <AttemptDetail key={attempt.taskId} run={run} attempt={attempt} />
          </Box>
        )}
        {definition && (
          <div>
            <Empty icon={IconCircleDashed} title={isOpen(run) ? t("Not reached yet") : t("Not reached")}>
              {t("This is how it is defined.")}
            </Empty>
            <JsonView label={t("The task's definition")} value={definition} />
          </div>
        )}
      </div>
    </aside>
  );
}
