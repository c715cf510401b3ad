import { Badge, Group, Menu, Modal, Progress, Stack, Text, Title } from "@mantine/core";
import { IconPlus, IconSparkles } from "@tabler/icons-react";
import { plainly, type Rollout, type Skill, useLive } from "../api";
import { countOf } from "../run/outline";
import { MoreMenu, PauseButton } from "../ui/buttons";
import { JsonView } from "../ui/Code";
import { DeleteDialog, Editing, useDialog } from "../ui/dialog";
import { formatCount, humanize } from "../ui/format";
import { runsPath, To } from "../ui/links";
import { Page, Panel } from "../ui/Page";
import { Act, useMay } from "../ui/role";
import { Status, statusLook } from "../ui/Status";
import { Empty, Loaded } from "../ui/states";
import { ApplyDialog, RaiseDialog, RolloutDialog, rolloutRoute } from "./dialogs";
import { placeOf } from "./SkillFields";
import { rich, t, tn } from "./text";

function Controls({ rollout }: { rollout: Rollout }) {
  const { name, state, percent, skill, dryRun, workflowName } = rollout;
  const route = rolloutRoute(name);
  const { open, close } = useDialog();
  const admin = useMay("admin");
  const stopped = state === "PAUSED" || state === "HALTED";
  const show = (skill: Skill) =>
    open(
      <Modal opened onClose={close} title={t("The skill {{id}}", { id: skill.id })} size="lg" returnFocus={false}>
        <JsonView label={t("The skill")} value={skill} maxHeight="60vh" />
      </Modal>,
    );
  const widen = () => open(<Editing<Rollout> route={route}>{(stored) => <RaiseDialog stored={stored} />}</Editing>);
  const takeOut = (skill: Skill) =>
    open(
      <RolloutDialog preset={{ name: `remove-${name}`, workflowName, remove: true, id: skill.id, version: skill.version + 1 }} />,
    );
  const remove = () =>
    open(
      <DeleteDialog what={name} route={route}>
        {skill
          ? t("It changes no more runs. Those that have its skill keep it.")
          : t("It changes no more runs. Those that it has upgraded stay so.")}
      </DeleteDialog>,
    );
  return (
    <Group gap={6}>
      {dryRun && (
        <Act needs="admin" size="xs" variant="filled" onClick={() => open(<ApplyDialog rollout={rollout} />)}>
          {t("Make it real")}
        </Act>
      )}
      {percent < 100 && (
        <Act needs="admin" size="xs" onClick={widen}>
          {t("Widen")}
        </Act>
      )}
      {state !== "DONE" && <PauseButton needs="admin" size="xs" route={route} paused={stopped} />}
      <MoreMenu label={t("More for {{name}}", { name })}>
        {skill && <Menu.Item onClick={() => show(skill)}>{t("Show the skill")}</Menu.Item>}
        {!dryRun && skill && !skill.remove && (
          <Menu.Item disabled={!admin} onClick={() => takeOut(skill)}>
            {t("Roll out its removal")}
          </Menu.Item>
        )}
        <Menu.Item color="red" disabled={!admin} onClick={remove}>
          {t("Delete")}
        </Menu.Item>
      </MoreMenu>
    </Group>
  );
}

function Purpose({ rollout }: { rollout: Rollout }) {
  const { workflowName, skill, query, percent, includeFuture, dryRun } = rollout;
  const of = {
    share: percent < 100 ? t("{{percent}}% of the", { percent }) : t("all"),
    workflow: <To to={runsPath({ workflow: workflowName })}>{workflowName}</To>,
  };
  const reached = includeFuture
    ? rich("{{share}} present and future runs of {{workflow}}", of)
    : rich("{{share}} present runs of {{workflow}}", of);
  const runs = query
    ? rich("{{runs}} where {{query}}", { runs: reached, query: <span className="mono">{query}</span> })
    : reached;
  if (!skill) {
    const words = { runs, version: rollout.version };
    return dryRun
      ? rich("Would upgrade {{runs}} to version {{version}}.", words)
      : rich("Upgrades {{runs}} to version {{version}}.", words);
  }
  const words = { runs, id: skill.id, version: skill.version, place: placeOf(skill) };
  if (skill.remove)
    return dryRun ? rich("Would remove {{id}} from {{runs}}.", words) : rich("Removes {{id}} from {{runs}}.", words);
  return dryRun
    ? rich("Would give {{id}} v{{version}}, {{place}}, to {{runs}}.", words)
    : rich("Gives {{id}} v{{version}}, {{place}}, to {{runs}}.", words);
}

/** The verdicts that show a mistake in the rollout, and not just a run that is further on. */
const MISTAKES = ["INVALID", "CONFLICT", "STALE"];

function Card({ rollout }: { rollout: Rollout }) {
  const { name, state, workflowName, skill, dryRun, failures, haltAfterFailures, reasons } = rollout;
  const counts = Object.entries(rollout.counts).sort(([, a], [, b]) => b - a);
  const total = countOf(rollout.counts);
  const mistaken = countOf(rollout.counts, MISTAKES);
  const failedRuns = runsPath({ workflow: workflowName, query: `skills.${skill?.id} = FAILED` });
  const left = !skill && !dryRun && countOf(rollout.counts, ["INCOMPATIBLE"]) > 0;
  const given = !dryRun && countOf(rollout.counts, ["ADDED", "REPLACED"]) > 0;
  return (
    <Stack component="section" aria-label={name} className="panel" p="md" gap="xs">
      <Group justify="space-between" gap="xs">
        <Group gap="xs" miw={0}>
          <Title order={2} fz="lg" className="wrap">
            {name}
          </Title>
          <Status value={state === "DONE" && mistaken + failures > 0 ? "COMPLETED_WITH_ERRORS" : state} />
          {dryRun && <Badge color="gray">{t("Dry run")}</Badge>}
        </Group>
        <Controls rollout={rollout} />
      </Group>
      <Text size="sm" c="dimmed" className="wrap">
        <Purpose rollout={rollout} />
      </Text>
      <Progress.Root size={8} aria-hidden>
        {counts.map(([verdict, count]) => (
          <Progress.Section key={verdict} value={(100 * count) / total} miw={4} color={statusLook(verdict).color} />
        ))}
      </Progress.Root>
      <Group gap="4px 20px" fz="sm">
        {total === 0 && <span className="dim">{state === "DONE" ? t("It reached no run") : t("No run reached yet")}</span>}
        {counts.map(([verdict, count]) => (
          <span
            key={verdict}
            className="key"
            style={{ "--key": `var(--mantine-color-${statusLook(verdict).color}-filled)` } as object}
          >
            <b className="figure">{formatCount(count)}</b> {humanize(verdict).toLowerCase()}
          </span>
        ))}
        <Group gap="sm" c="dimmed" ml="auto">
          {failures > 0 && (
            <To to={failedRuns} c="var(--mantine-color-red-text)">
              {tn(failures, "{{count}} failure", "{{count}} failures")}
            </To>
          )}
          {left && (
            <To to={runsPath({ workflow: workflowName, query: `version != ${rollout.version} AND status IN (RUNNING, PAUSED)` })}>
              {t("Open runs at other versions")}
            </To>
          )}
          {failures + mistaken === 0 && given && <span>{t("No failures")}</span>}
          {haltAfterFailures && <span>{tn(haltAfterFailures, "Halts at {{count}} failure", "Halts at {{count}} failures")}</span>}
        </Group>
      </Group>
      {reasons.map(({ verdict, reason, count }) => (
        <Text
          key={verdict + reason}
          size="sm"
          className="wrap"
          c={MISTAKES.includes(verdict) ? "var(--mantine-color-red-text)" : "dimmed"}
        >
          <b className="figure">{formatCount(count)} ×</b> {humanize(verdict)}: {plainly(reason)}
        </Text>
      ))}
    </Stack>
  );
}

export default function Rollouts() {
  const { open } = useDialog();
  const rollouts = useLive<Rollout[]>("/rollouts");
  const create = (
    <Act needs="admin" variant="filled" icon={IconPlus} onClick={() => open(<RolloutDialog />)}>
      {t("New rollout")}
    </Act>
  );
  return (
    <Page title={t("Rollouts")} actions={create}>
      <Loaded query={rollouts}>
        {(all) =>
          all.length ? (
            all.map((rollout) => <Card key={rollout.name} rollout={rollout} />)
          ) : (
            <Panel>
              <Empty icon={IconSparkles} title={t("No rollouts")}>
                {t(
                  "A rollout adds a skill to many runs that are already under way, a share at a time, and halts if the skill fails. It can also upgrade them to another version.",
                )}
              </Empty>
            </Panel>
          )
        }
      </Loaded>
    </Page>
  );
}
