import { SegmentedControl, Text, TextInput, UnstyledButton } from "@mantine/core";
import { IconSearch } from "@tabler/icons-react";
import { type KeyboardEvent, useMemo, useState } from "react";
import { KindIcon } from "../../graph";
import { matcher } from "../../ui/search";
import { useTaskDefs, useTaskTypes } from "../server";
import { t } from "../text";
import { operatorsOf, type Template, workerTemplate } from "./templates";

const MOST_REGISTERED = 40;

interface Props {
  label: string;
  onPick: (template: Template) => void;
  /** Called with nothing when the drag ends. Without it, each entry shows its help instead of being draggable. */
  onDrag?: (template?: Template) => void;
  allows?: (template: Template) => boolean;
}

/** The operators and the registered tasks. The arrow keys lead from its search box through them. */
export function Palette({ label, onPick, onDrag, allows = () => true }: Props) {
  const [query, setQuery] = useState("");
  const [shelf, setShelf] = useState("operators");
  const taskDefs = useTaskDefs().data;
  const registered = useMemo(() => taskDefs?.map(workerTemplate) ?? [], [taskDefs]);
  const types = useTaskTypes();
  const operators = useMemo(() => operatorsOf(types), [types]);

  const matches = matcher(query);
  const fitting = (templates: Template[]) =>
    templates
      .filter((template) => allows(template) && matches(template.label, template.type, template.help))
      .sort((a, b) => Number(matches(b.label)) - Number(matches(a.label)));
  const name = query.trim();
  const workers = name || shelf === "tasks" ? fitting(registered) : [];
  const groups = [
    ...(name || shelf === "operators" ? operators : []).map(([title, templates]) => ({ title, templates: fitting(templates) })),
    { title: t("Registered tasks"), templates: workers.slice(0, MOST_REGISTERED) },
  ]
    .filter((group) => group.templates.length > 0)
    .sort((a, b) => Number(matches(b.templates[0]?.label)) - Number(matches(a.templates[0]?.label)));
  if (name && !registered.some((template) => template.label === name)) {
    groups.push({ title: t("New worker task"), templates: [workerTemplate({ name })] });
  }

  function step(event: KeyboardEvent<HTMLElement>) {
    if (event.nativeEvent.isComposing) return;
    const stops = [...(event.currentTarget.closest(".palette")?.querySelectorAll<HTMLElement>("[data-autofocus], button") ?? [])];
    const at = stops.indexOf(event.currentTarget);
    if (event.key === "ArrowDown" || event.key === "ArrowUp") stops[at + (event.key === "ArrowDown" ? 1 : -1)]?.focus();
    else if (event.key === "Enter" && at === 0 && name) stops[1]?.click();
    else return;
    event.preventDefault();
  }

  return (
    <section className="palette" aria-label={label}>
      <TextInput
        size="xs"
        aria-label={t("Find a task")}
        placeholder={t("Find a task")}
        leftSection={<IconSearch size={14} />}
        data-autofocus
        data-own-undo
        value={query}
        onChange={(event) => setQuery(event.currentTarget.value)}
        onKeyDown={step}
      />
      {!name && (
        <SegmentedControl
          size="xs"
          flex="none"
          aria-label={t("Show")}
          data={[
            { value: "operators", label: t("Operators") },
            { value: "tasks", label: t("Tasks") },
          ]}
          value={shelf}
          onChange={setShelf}
        />
      )}
      <div className="palette-list" tabIndex={-1}>
        {groups.length === 0 && (
          <Text size="xs" c="dimmed" p={6}>
            {t("No task is registered. Type any name above to add a task for your worker.")}
          </Text>
        )}
        {groups.map(({ title, templates }) => (
          <div key={title}>
            <h3>{title}</h3>
            {templates.map((template) => (
              <UnstyledButton
                key={template.label}
                className="palette-item"
                tabIndex={template === groups[0]?.templates[0] ? 0 : -1}
                aria-label={template.label}
                title={template.help}
                draggable={onDrag !== undefined}
                onDragStart={(event) => {
                  event.dataTransfer.setData("application/x-attacca-task", template.type);
                  onDrag?.(template);
                }}
                onDragEnd={() => onDrag?.()}
                onClick={() => onPick(template)}
                onKeyDown={step}
              >
                <KindIcon type={template.type} size={22} />
                <span className="clip">{template.label}</span>
                {!onDrag && <small className="clip dim">{template.help}</small>}
              </UnstyledButton>
            ))}
          </div>
        ))}
        {workers.length > MOST_REGISTERED && (
          <Text size="xs" c="dimmed" p={6}>
            {t("Search to find the other {{others}}.", { others: (workers.length - MOST_REGISTERED).toLocaleString() })}
          </Text>
        )}
      </div>
    </section>
  );
}
