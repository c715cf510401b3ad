import { Group, Stack, Text } from "@mantine/core";
import { useMemo, useState } from "react";
import { asMembers, asText, asTexts, type Members, print } from "../form/json";
import { FlowGraph, KindIcon, kindOf } from "../graph";
import { JsonEditor } from "../ui/Code";
import { Facts } from "../ui/Facts";
import { formatDuration } from "../ui/format";
import { To } from "../ui/links";
import { Time } from "../ui/Time";
import { concise } from "./document/changes";
import { flowOf, type Step, stepsOf } from "./document/steps";
import { taskDefLink, workflowLink } from "./links";
import { useTaskDefs } from "./server";
import { t } from "./text";

/** A definition's graph, beside the facts of the workflow or of the selected task. */
export function Outline({ doc }: { doc: Members }) {
  const tasks = useMemo(() => flowOf(doc.get("tasks")), [doc]);
  const steps = useMemo(() => stepsOf(concise(doc)), [doc]);
  const [selected, setSelected] = useState<string | null>(null);
  const step = steps.find(({ ref }) => ref === selected);
  return (
    <div className="outline">
      <FlowGraph tasks={tasks} selected={selected} onSelect={setSelected} />
      <Stack component="aside" gap="sm" p="md" aria-label={t("Details")}>
        {step ? <TaskFacts step={step} /> : <WorkflowFacts doc={doc} count={steps.length} />}
      </Stack>
    </div>
  );
}

const linked = (name: string, to: string) => name && <To to={to}>{name}</To>;

function WorkflowFacts({ doc, count }: { doc: Members; count: number }) {
  const text = (key: string) => asText(doc.get(key));
  const timeout = Number(text("timeoutSeconds"));
  return (
    <>
      <Facts
        items={{
          [t("Tasks")]: count,
          [t("Inputs")]: asTexts(doc.get("inputParameters")).join(", "),
          [t("Outputs")]: [...asMembers(doc.get("outputParameters")).keys()].join(", "),
          [t("Timeout")]: timeout > 0 && formatDuration(timeout * 1000),
          [t("On failure")]: linked(text("failureWorkflow"), workflowLink(text("failureWorkflow"))),
          [t("Owner")]: text("ownerEmail"),
          [t("Saved")]: <Time value={Number(text("updateTime")) || Number(text("createTime"))} />,
        }}
      />
      <Text size="xs" c="dimmed" mt="auto">
        {t("Select a task to see its settings.")}
      </Text>
    </>
  );
}

function TaskFacts({ step: { task, ref, type } }: { step: Step }) {
  const name = asText(task.get("name"));
  const registered = useTaskDefs().data?.some((def) => def.name === name);
  const child = asMembers(type === "SUB_WORKFLOW" ? task.get("subWorkflowParam") : undefined);
  const childName = child.has("workflowDefinition") ? "" : asText(child.get("name"));
  const owner = asText(child.get("namespace"));
  return (
    <>
      <Group gap={10} wrap="nowrap">
        <KindIcon type={type} />
        <div className="wrap">
          <Text fw={600}>{ref}</Text>
          <Text size="xs" c="dimmed">
            {kindOf(type).label}
          </Text>
        </div>
      </Group>
      {(registered || childName) && (
        <Facts
          items={{
            [t("Task definition")]: registered && linked(name, taskDefLink(name)),
            [t("Workflow")]: owner
              ? childName
              : linked(childName, workflowLink(childName, Number(asText(child.get("version"))) || undefined)),
            [t("Namespace")]: owner,
          }}
        />
      )}
      <JsonEditor label={t("Definition of {{ref}}", { ref })} value={print(task, true)} maxHeight="100%" />
    </>
  );
}
