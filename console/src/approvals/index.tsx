import { Button, Group, SegmentedControl, Stack, Text } from "@mantine/core";
import { IconUserCheck } from "@tabler/icons-react";
import { listing, type SearchResult, useApi } from "../api";
import { useDialog } from "../ui/dialog";
import { useTyping, useUrlState } from "../ui/filters";
import { RunLink } from "../ui/links";
import { Page, Panel } from "../ui/Page";
import { Pager, usePage } from "../ui/Pager";
import { isRepeat } from "../ui/role";
import { Empty, Loaded } from "../ui/states";
import { Ago } from "../ui/Time";
import { WorkflowInput } from "../ui/workflows";
import { AnswerDialog, type Approval } from "./AnswerDialog";
import { t } from "./text";
import "./approvals.css";

function Row({ approval }: { approval: Approval }) {
  const { open } = useDialog();
  const { title, ref, workflowId, workflowName, assignees, since } = approval;
  return (
    <li>
      <Stack gap={2} miw={0} flex={1} className="wrap">
        <Text fw={600} lineClamp={3}>
          <bdi>{title || ref}</bdi>
        </Text>
        <Group gap="0 12px" fz="sm" c="dimmed">
          <RunLink id={workflowId} name={workflowName} />
          <Ago value={since} />
          {assignees && (
            <Text inherit lineClamp={2}>
              {t("For {{names}}", { names: assignees.join(", ") })}
            </Text>
          )}
        </Group>
      </Stack>
      <Button
        variant="default"
        flex="none"
        aria-label={t("Answer: {{title}}", { title: title || ref })}
        onClick={(click) => isRepeat(click) || open(<AnswerDialog approval={approval} />)}
      >
        {t("Answer")}
      </Button>
    </li>
  );
}

export default function Approvals() {
  const url = useUrlState();
  const mine = url.get("whose") !== "all";
  const workflowName = url.get("workflow");
  const workflow = useTyping(workflowName, (text) => url.set({ workflow: text }));
  const approvals = useApi<SearchResult<Approval>>("/approvals", { mine, workflowName, ...usePage() }, listing);
  return (
    <Page
      title={mine ? t("My approvals") : t("All approvals")}
      description={t("Tasks that wait for a person, oldest first.")}
      actions={
        <>
          <SegmentedControl
            aria-label={t("Whose")}
            value={mine ? "mine" : "all"}
            onChange={(whose) => url.set({ whose: whose === "all" ? whose : null })}
            data={[
              { value: "mine", label: t("Mine") },
              { value: "all", label: t("Everyone's") },
            ]}
          />
          <WorkflowInput label={null} aria-label={t("Workflow")} placeholder={t("Workflow")} w={170} {...workflow} />
        </>
      }
    >
      <Panel>
        <Loaded query={approvals}>
          {({ results, totalHits }) => (
            <>
              <ul className="approvals">
                {results.map((approval) => (
                  <Row key={approval.taskId} approval={approval} />
                ))}
              </ul>
              {totalHits === 0 && (
                <Empty icon={IconUserCheck} title={mine ? t("Nothing waits for you") : t("Nothing waits for anyone")}>
                  {t("A HUMAN task shows here until it is answered.")}
                </Empty>
              )}
              <Pager total={totalHits} />
            </>
          )}
        </Loaded>
      </Panel>
    </Page>
  );
}
