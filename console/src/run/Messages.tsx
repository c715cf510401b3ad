import { Stack, Text, Title } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { api, type EventEntry, listing, neutral, path, type Schema, type SearchResult, useAction, useApi } from "../api";
import { LogTable } from "../events/LogTable";
import { humanize } from "../ui/format";
import { Act } from "../ui/role";
import { Status } from "../ui/Status";
import { Loaded } from "../ui/states";
import { type Column, DataTable, Under } from "../ui/Table";
import { countOf, type Outline } from "./outline";
import { t, tn } from "./text";

type Delivery = Schema["CallbackDelivery"];

const None = ({ children }: { children: string }) => (
  <Text size="sm" c="dimmed" px="md" py="xs">
    {children}
  </Text>
);

function Events({ run }: { run: Outline }) {
  const steps = run.steps.filter(({ newest }) => newest.messageId);
  const ids = [...new Set([run.messageId ?? [], ...steps.map(({ newest }) => newest.messageId)].flat())];
  const entries = useQuery({
    ...listing,
    queryKey: ["messages", ids],
    queryFn: async () => {
      const pages = await Promise.all(ids.map((messageId) => api.get<SearchResult<EventEntry>>("/event/log", { messageId })));
      return pages.flatMap((page) => page.results);
    },
  });
  const none = ids.length
    ? t("Its events are not in the log: they went to a broker, or have expired.")
    : t("This run has sent and received no event.");
  return (
    <>
      <Loaded query={entries}>{(rows) => <LogTable rows={rows} here={run.workflowId} empty={<None>{none}</None>} />}</Loaded>
      {steps.some(({ counts }) => countOf(counts) > 1) && (
        <None>{t("Of a loop, only the latest pass is listed. Each attempt links to its own event.")}</None>
      )}
    </>
  );
}

function Callbacks({ run }: { run: Outline }) {
  const deliveries = useApi<Delivery[]>(path`/workflow/${run.workflowId}/callbacks`, undefined, listing);
  const resend = useAction((id: string) => api.post(path`/workflow/${run.workflowId}/callbacks/${id}/resend`), {
    done: neutral(t("Sending it again.")),
  });
  const columns: Column<Delivery>[] = [
    { title: t("State"), width: 128, cell: ({ state }) => <Status value={state} /> },
    {
      title: t("To"),
      cell: ({ url, sink, lastError }) => (
        <>
          <span className="mono">{url ?? sink}</span>
          <Under>{lastError}</Under>
        </>
      ),
    },
    { title: t("Ending"), width: 110, cell: ({ status }) => humanize(status) },
    { title: t("Tried"), width: 90, cell: ({ attempts }) => tn(attempts, "{{count}} time", "{{count}} times") },
    {
      title: t("Actions"),
      head: null,
      width: 110,
      right: true,
      cell: ({ id }) => (
        <Act size="xs" onClick={() => resend.mutate(id)}>
          {t("Resend")}
        </Act>
      ),
    },
  ];
  return (
    <Loaded query={deliveries}>
      {(rows) => (
        <DataTable
          rows={rows}
          rowKey={({ id }) => id}
          columns={columns}
          minWidth={620}
          empty={<None>{t("No callback has been sent.")}</None>}
        />
      )}
    </Loaded>
  );
}

export function Messages({ run }: { run: Outline }) {
  return (
    <Stack gap={0} pb="md">
      <Title order={3} px="md" pt="md">
        {t("Events")}
      </Title>
      <Events run={run} />
      <Title order={3} px="md" pt="lg">
        {t("Callbacks")}
      </Title>
      <Callbacks run={run} />
    </Stack>
  );
}
