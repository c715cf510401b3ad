import { Button, Chip, Group, Pill, Select, Stack, TagsInput, TextInput } from "@mantine/core";
import { IconSearch } from "@tabler/icons-react";
import { compensations } from "../ui/Compensation";
import { localInput } from "../ui/fields";
import { TextFilter, useTyping, useUrlState } from "../ui/filters";
import { humanize } from "../ui/format";
import { statusLook } from "../ui/Status";
import { WorkflowInput } from "../ui/workflows";
import { spans, statuses } from "./filter";
import { t } from "./text";

const BETWEEN = "between";

function Bound({ name, label }: { name: string; label: string }) {
  const url = useUrlState();
  const millis = Number(url.get(name));
  const typed = useTyping(Number.isNaN(new Date(millis || Number.NaN).getTime()) ? "" : localInput(millis), (text) =>
    url.set({ [name]: Date.parse(text), since: BETWEEN }),
  );
  return (
    <TextInput
      type="datetime-local"
      size="xs"
      aria-label={label}
      value={typed.value}
      onChange={(event) => typed.onChange(event.target.value)}
    />
  );
}

export function Filters() {
  const url = useUrlState();
  const workflow = useTyping(url.get("workflow"), (text) => url.set({ workflow: text }));
  const since = url.get("from") || url.get("to") ? BETWEEN : url.get("since");
  const labels = url.params.getAll("label");
  const clear = (
    <Button variant="subtle" size="compact-xs" onClick={url.clear}>
      {t("Clear filters")}
    </Button>
  );
  if (url.get("queue")) {
    return (
      <Group gap="xs" role="search" fz="sm">
        <span className="wrap">
          {url.get("domain")
            ? t("Runs with a task that waits in the queue {{queue}}, in the domain {{domain}}", {
                queue: url.get("queue"),
                domain: url.get("domain"),
              })
            : t("Runs with a task that waits in the queue {{queue}}", { queue: url.get("queue") })}
        </span>
        {clear}
      </Group>
    );
  }
  return (
    <Stack gap="xs" role="search">
      <Group gap="xs" align="flex-start">
        <TextFilter
          name="text"
          label={t("Search ids, inputs and errors")}
          leftSection={<IconSearch size={15} />}
          flex="2 1 240px"
        />
        <WorkflowInput label={null} aria-label={t("Workflow")} placeholder={t("Workflow")} flex="1 1 160px" {...workflow} />
        <TextFilter name="correlationId" label={t("Correlation id")} flex="1 1 160px" />
        <TextFilter name="partition" label={t("Partition")} flex="1 1 110px" />
        <TagsInput
          aria-label={t("Labels")}
          placeholder={labels.length ? undefined : t("Label, as key=value")}
          flex="1 1 180px"
          splitChars={[]}
          value={labels}
          onChange={(label) => url.set({ label })}
        />
        <Select
          aria-label={t("Started")}
          placeholder={t("Any time")}
          w={160}
          clearable
          data={[...spans.map(({ value, label }) => ({ value, label })), { value: BETWEEN, label: t("Between…") }]}
          value={since || null}
          onChange={(value) => url.set({ since: value, from: null, to: null })}
        />
      </Group>
      <Group gap={6} mih={30}>
        <Chip.Group
          multiple
          value={url.get("status").split(",").filter(Boolean)}
          onChange={(chosen) => url.set({ status: chosen.join(",") })}
        >
          {statuses.map((status) => (
            <Chip key={status} value={status} size="xs" variant="outline" color={statusLook(status).color}>
              {humanize(status)}
            </Chip>
          ))}
        </Chip.Group>
        {compensations.map(([state, status]) => (
          <Chip
            key={state}
            size="xs"
            variant="outline"
            color={statusLook(status).color}
            checked={url.get("compensation") === state}
            onChange={(checked) => url.set({ compensation: checked ? state : null })}
          >
            {humanize(status)}
          </Chip>
        ))}
        {url.get("query") && (
          <Pill withRemoveButton onRemove={() => url.set({ query: null })}>
            {url.get("query")}
          </Pill>
        )}
        {url.params.size > 0 && clear}
        {since === BETWEEN && (
          <Group gap={6} ml="auto">
            <Bound name="from" label={t("Started from")} />
            <span className="dim">–</span>
            <Bound name="to" label={t("Started before")} />
          </Group>
        )}
      </Group>
    </Stack>
  );
}
