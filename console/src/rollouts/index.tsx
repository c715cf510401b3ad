import { Badge, Group, Menu, Modal, Progress, Stack, Text, Title } from "@mantine/core";
import { IconPlus, IconSparkles } from "@tabler/icons-react";
import { path, type Rollout, useLive } from "../api";
import { MoreMenu, PauseButton } from "../ui/buttons";
import { JsonView } from "../ui/Code";
import { DeleteDialog, useDialog } from "../ui/dialog";
import { formatCount, humanize, plural } from "../ui/format";
import { runsPath, To } from "../ui/links";
import { Page, Panel } from "../ui/Page";
import { Act, useMay } from "../ui/role";
import { Status, statusLook } from "../ui/Status";
import { Empty, Loaded } from "../ui/states";
import { RaiseDialog, RolloutDialog } from "./dialogs";
import { placeOf } from "./SkillFields";

function Controls({ rollout }: { rollout: Rollout }) {
  const { name, state, percent, skill } = rollout;
  const { open, close } = useDialog();
  const admin = useMay("admin");
  const stopped = state === "PAUSED" || state === "HALTED";
  const show = () =>
    open(
      <Modal opened onClose={close} title={`The skill ${skill.id}`} size="lg" returnFocus={false}>
        <JsonView label="The skill" value={skill} maxHeight="60vh" />
      </Modal>,
    );
  const remove = () =>
    open(
      <DeleteDialog what={name} route={path`/rollouts/${name}`}>
        It gives the skill to no more runs. Those that have it keep it.
      </DeleteDialog>,
    );
  return (
    <Group gap={6} wrap="nowrap">
      {percent < 100 && (
        <Act needs="admin" size="xs" onClick={() => open(<RaiseDialog rollout={rollout} />)}>
          Widen
        </Act>
      )}
      {state !== "DONE" && <PauseButton needs="admin" size="xs" route={path`/rollouts/${name}`} paused={stopped} />}
      <MoreMenu label={`More for ${name}`}>
        <Menu.Item onClick={show}>Show the skill</Menu.Item>
        <Menu.Item color="red" disabled={!admin} onClick={remove}>
          Delete
        </Menu.Item>
      </MoreMenu>
    </Group>
  );
}

function Card({ rollout }: { rollout: Rollout }) {
  const { name, workflowName, skill, query, percent, includeFuture, dryRun, failures, haltAfterFailures } = rollout;
  const counts = Object.entries(rollout.counts).sort(([, a], [, b]) => b - a);
  const total = counts.reduce((sum, [, count]) => sum + count, 0);
  return (
    <Stack component="section" aria-label={name} className="panel" p="md" gap="xs">
      <Group justify="space-between" wrap="nowrap">
        <Group gap="xs" wrap="nowrap" miw={0}>
          <Title order={2} fz="lg" className="clip">
            {name}
          </Title>
          <Status value={rollout.state} />
          {dryRun && <Badge color="gray">Dry run</Badge>}
        </Group>
        <Controls rollout={rollout} />
      </Group>
      <Text size="sm" c="dimmed" className="wrap">
        {skill.remove
          ? `${dryRun ? "Would remove" : "Removes"} ${skill.id} from`
          : `${dryRun ? "Would give" : "Gives"} ${skill.id} v${skill.version}, ${placeOf(skill)}, to`}{" "}
        {percent < 100 ? `${percent}% of the` : "all"} {includeFuture ? "present and future" : "present"} runs of{" "}
        <To to={runsPath({ workflow: workflowName })}>{workflowName}</To>
        {query && " where "}
        {query && <span className="mono">{query}</span>}.
      </Text>
      <Progress.Root size={8} aria-hidden>
        {counts.map(([verdict, count]) => (
          <Progress.Section key={verdict} value={(100 * count) / total} miw={4} color={statusLook(verdict).color} />
        ))}
      </Progress.Root>
      <Group gap="lg" fz="sm">
        {total === 0 && <span className="dim">No run reached yet</span>}
        {counts.map(([verdict, count]) => (
          <span
            key={verdict}
            className="key"
            style={{ "--key": `var(--mantine-color-${statusLook(verdict).color}-filled)` } as object}
          >
            <b className="figure">{formatCount(count)}</b> {humanize(verdict).toLowerCase()}
          </span>
        ))}
        <Text inherit c="dimmed" ml="auto">
          {failures > 0 ? (
            <To to={runsPath({ workflow: workflowName, query: `skills.${skill.id} = FAILED` })} c="var(--mantine-color-red-text)">
              {plural(failures, "failure")}
            </To>
          ) : (
            "No failures"
          )}
          {haltAfterFailures ? ` · halts at ${formatCount(haltAfterFailures)}` : ""}
        </Text>
      </Group>
    </Stack>
  );
}

export default function Rollouts() {
  const { open } = useDialog();
  const rollouts = useLive<Rollout[]>("/rollouts");
  const create = (
    <Act needs="admin" variant="filled" icon={IconPlus} onClick={() => open(<RolloutDialog />)}>
      New rollout
    </Act>
  );
  return (
    <Page title="Rollouts" actions={create}>
      <Loaded query={rollouts}>
        {(all) =>
          all.length ? (
            all.map((rollout) => <Card key={rollout.name} rollout={rollout} />)
          ) : (
            <Panel>
              <Empty icon={IconSparkles} title="No rollouts">
                A rollout adds a skill to many runs that are already under way, a share at a time, and halts if the skill fails.
              </Empty>
            </Panel>
          )
        }
      </Loaded>
    </Page>
  );
}
