import { Button, Group, Input, Menu, Stack } from "@mantine/core";
import { IconArrowBackUp } from "@tabler/icons-react";
import { DraftInput } from "../../form/DraftInput";
import { References } from "../../form/ExpressionInput";
import { Fields } from "../../form/Fields";
import { freeName, getIn, type Json, setIn } from "../../form/json";
import { RemoveButton } from "../../form/ValueEditor";
import { KindIcon } from "../../graph";
import { type Path, pointer } from "../../graph/task";
import { refsOf, type Step, undoingOf } from "../document/steps";
import { type Known, mainFields, undoingFields } from "../fields/taskFields";
import type { TaskType } from "../fields/taskTypes";
import { t } from "../text";
import { useReferences } from "./completion";
import type { Session } from "./history";
import { operatorsOf } from "./templates";

/** Whether a type has effects outside its run. Only such a task can be undone, or undo another. */
function actsOutside(types: TaskType[], type: string): boolean {
  const kind = types.find((one) => one.type === type)?.class ?? "WORKER";
  return kind === "WORKER" || kind === "OUTGOING" || ["DYNAMIC", "EVENT", "SUB_WORKFLOW", "START_WORKFLOW"].includes(type);
}

interface Props {
  session: Session;
  step: Step;
  known: Known;
  /** The path starts at the step. */
  errorAt: (at: Path) => string | undefined;
  refuseRef: (text: string) => string | undefined;
}

/** Edits a task's compensate. */
export function Undoing({ session, step, known, errorAt, refuseRef }: Props) {
  const { doc, edit } = session;
  const undoing = undoingOf(step);
  const references = useReferences(session, step, true);
  function set(at: Path, value: Json | undefined) {
    const path = [...step.path, "compensate", ...at];
    edit({ doc: setIn(doc, path, value) }, at.length ? pointer(path) : undefined);
  }
  function add(template: Json) {
    const ref = freeName(`undo_${step.ref}`, refsOf(doc));
    const named = getIn(template, ["type"]) === "SIMPLE" ? setIn(template, ["name"], ref) : template;
    set([], setIn(named, ["taskReferenceName"], ref));
  }

  if (!undoing) {
    if (known.types.length === 0 || !actsOutside(known.types, step.type)) return null;
    const templates = operatorsOf(known.types).flatMap(([, group]) => group.filter(({ type }) => actsOutside(known.types, type)));
    return (
      <Menu position="bottom-start" shadow="md">
        <Menu.Target>
          <Button variant="default" size="xs" flex="none" leftSection={<IconArrowBackUp size={15} />}>
            {t("Undo with…")}
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          {templates.map(({ type, label, tasks: [task = null] }) => (
            <Menu.Item key={type} leftSection={<KindIcon type={type} size={20} />} onClick={() => add(task)}>
              {label}
            </Menu.Item>
          ))}
        </Menu.Dropdown>
      </Menu>
    );
  }
  return (
    <References value={references}>
      <Stack gap="sm" role="group" aria-label={t("Undone with")} className="undoing">
        <Group gap={8} wrap="nowrap">
          <KindIcon type={undoing.type} size={22} />
          <Input.Wrapper
            size="xs"
            flex={1}
            labelElement="div"
            label={t("Undone with")}
            description={t("This runs if the run fails or is cancelled after the task.")}
          />
          <RemoveButton label={t("Remove the undoing")} onClick={() => set([], undefined)} />
        </Group>
        <DraftInput
          label={t("Its reference")}
          value={undoing.ref}
          refuse={refuseRef}
          onCommit={(text) => set(["taskReferenceName"], text)}
        />
        <Fields
          fields={[...mainFields(doc, undoing, known), ...undoingFields]}
          of={undoing.task}
          onChange={set}
          errorAt={(at) => errorAt(["compensate", ...at])}
        />
      </Stack>
    </References>
  );
}
