import { Text } from "@mantine/core";
import { IconMessageChatbot, IconPlayerPlay } from "@tabler/icons-react";
import { listing, path, type Schema, type SearchResult, useApi } from "../api";
import { useDialog } from "../ui/dialog";
import { RunLink, runsPath, To } from "../ui/links";
import { Page, Panel } from "../ui/Page";
import { Pager, usePage } from "../ui/Pager";
import { Act } from "../ui/role";
import { Empty, Loaded } from "../ui/states";
import { type Column, DataTable } from "../ui/Table";
import { Ago } from "../ui/Time";
import { RespondDialog, StartDialog } from "./dialogs";
import { t } from "./text";

type Agent = Schema["AgentSummary"];
type Run = Schema["AgentRunSummary"];

function StartButton({ name }: { name: string }) {
  const { open } = useDialog();
  return (
    <Act
      size="xs"
      icon={IconPlayerPlay}
      aria-label={t("Start {{name}}", { name })}
      onClick={() => open(<StartDialog name={name} />)}
    >
      {t("Start")}
    </Act>
  );
}

function Waiting({ id }: { id: string }) {
  const { open } = useDialog();
  const pending = useApi<Schema["AgentStatus"]>(path`/agent/${id}/status`, undefined, listing).data?.pendingTool;
  if (!pending) return <Text c="dimmed">{t("Working")}</Text>;
  return (
    <Act size="xs" needs="viewer" onClick={() => open(<RespondDialog id={id} pending={pending} />)}>
      {t("Answer")}
    </Act>
  );
}

const agentColumns: Column<Agent>[] = [
  { title: t("Agent"), width: 240, cell: ({ name }) => <To to={runsPath({ workflow: name })}>{name}</To> },
  { title: t("Description"), cell: ({ description }) => <bdi>{description}</bdi> },
  { title: t("Deployed"), width: 140, cell: ({ createTime, updateTime }) => <Ago value={updateTime || createTime} /> },
  { title: t("Start"), head: "", width: 120, right: true, cell: ({ name }) => <StartButton name={name} /> },
];

const runColumns: Column<Run>[] = [
  { title: t("Run"), cell: ({ executionId, agentName }) => <RunLink id={executionId} name={agentName} /> },
  { title: t("Started"), width: 140, cell: ({ startTime }) => <Ago value={Date.parse(startTime)} /> },
  { title: t("Answer"), head: "", width: 120, right: true, cell: ({ executionId }) => <Waiting id={executionId} /> },
];

export default function Agents() {
  const agents = useApi<Agent[]>("/agent/list", undefined, listing);
  const runs = useApi<SearchResult<Run>>("/agent/executions", { status: "RUNNING", ...usePage() }, listing);
  return (
    <Page title={t("Agents")} description={t("Models that call tools, each run as a workflow.")}>
      <Panel title={t("Deployed")}>
        <Loaded query={agents}>
          {(rows) => (
            <DataTable
              rows={rows}
              rowKey={({ name }) => name}
              columns={agentColumns}
              minWidth={640}
              empty={
                <Empty icon={IconMessageChatbot} title={t("No agent is deployed")}>
                  {t("Deploy one from an SDK, or with attacca agent deploy.")}
                </Empty>
              }
            />
          )}
        </Loaded>
      </Panel>
      <Loaded query={runs}>
        {({ results, totalHits }) =>
          totalHits > 0 && (
            <Panel title={t("Running")}>
              <DataTable
                rows={results}
                rowKey={({ executionId }) => executionId}
                columns={runColumns}
                minWidth={480}
                empty={null}
              />
              <Pager total={totalHits} />
            </Panel>
          )
        }
      </Loaded>
    </Page>
  );
}
