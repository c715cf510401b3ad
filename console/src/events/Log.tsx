import { Button, Group, Select, Text } from "@mantine/core";
import { IconBolt, IconRefresh, IconSearchOff } from "@tabler/icons-react";
import { type EventEntry, listing, type SearchResult, useApi } from "../api";
import { FormDialog, useDialog } from "../ui/dialog";
import { TextFilter, useUrlState } from "../ui/filters";
import { humanize } from "../ui/format";
import { Panel } from "../ui/Page";
import { Pager, usePage } from "../ui/Pager";
import { Act } from "../ui/role";
import { Empty, Loaded } from "../ui/states";
import { LogTable } from "./LogTable";
import { outcomeOfReplay, REPLAYABLE, replay } from "./replay";
import { t } from "./text";

const statuses = ["COMPLETED", "HELD", "KEPT", ...REPLAYABLE].map((value) => ({ value, label: humanize(value) }));

export function Log() {
  const url = useUrlState();
  const { open } = useDialog();
  const filter = Object.fromEntries(["event", "handler", "messageId", "status"].map((name) => [name, url.get(name).trim()]));
  const filtered = Object.values(filter).some(Boolean);
  const log = useApi<SearchResult<EventEntry>>("/event/log", { ...filter, ...usePage() }, listing);
  const confirmReplay = () =>
    open(
      <FormDialog title={t("Replay these messages?")} verb={t("Replay")} submit={() => replay(filter)} done={outcomeOfReplay}>
        <Text size="sm">
          {t(
            "Every failed, skipped or unmatched entry that fits the filter, on all pages, runs again on today's handlers. Actions that have taken effect are not repeated.",
          )}
        </Text>
      </FormDialog>,
    );
  const empty = filtered ? (
    <Empty
      icon={IconSearchOff}
      title={t("No entry matches")}
      action={
        <Button variant="default" onClick={url.clear}>
          {t("Show the whole log")}
        </Button>
      }
    >
      {t("Names and ids must match in full. Old entries expire.")}
    </Empty>
  ) : (
    <Empty icon={IconBolt} title={t("No events yet")}>
      {t("Each message from an EVENT task, a broker or the API is listed here, with what it caused.")}
    </Empty>
  );
  return (
    <>
      <Group gap="xs" role="search">
        <TextFilter name="event" label={t("Event")} flex="2 1 200px" />
        <TextFilter name="handler" label={t("Handler")} flex="1 1 150px" />
        <TextFilter name="messageId" label={t("Message id")} flex="2 1 200px" />
        <Select
          aria-label={t("Status")}
          placeholder={t("Any status")}
          w={150}
          clearable
          data={statuses}
          value={filter.status || null}
          onChange={(status) => url.set({ status })}
        />
        <Act icon={IconRefresh} barred={!filtered && t("Set a filter first, to say what to replay.")} onClick={confirmReplay}>
          {t("Replay these")}
        </Act>
      </Group>
      <Panel>
        <Loaded query={log}>
          {({ results, totalHits }) => (
            <>
              <LogTable rows={results} empty={empty} />
              <Pager total={totalHits} />
            </>
          )}
        </Loaded>
      </Panel>
    </>
  );
}
