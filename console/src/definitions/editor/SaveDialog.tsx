import { Alert, Radio, Stack, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { useId, useState } from "react";
import { queryString, readStored } from "../../api";
import { asText, type Members, Numeral, parseMembers, print, setIn } from "../../form/json";
import { FormDialog, Opening } from "../../ui/dialog";
import { Conflict, NameInUse, type Submission } from "../../ui/submission";
import { Diff } from "../Diff";
import { refsOf } from "../document/steps";
import { readVersions, timeOf, useDocument, workflowRoute } from "../server";
import { t } from "../text";

/** A definition as it was when it was opened or last saved. */
export interface Saved {
  doc: Members;
  /** When the server last wrote it. */
  time?: number;
}

export const nameOf = (doc: Members) => asText(doc.get("name"));
export const versionOf = (doc: Members) => Number(asText(doc.get("version")) || 1);
export const withVersion = (doc: Members, version: number) => setIn(doc, ["version"], new Numeral(String(version)));

/** What the server holds under a name. The ETag covers every version, and is read first, so it hides no change. */
async function readHeld(name: string) {
  if ((await readVersions(name)).length === 0) return { versions: [] };
  const latest = await readStored(workflowRoute(name));
  return { latest, versions: await readVersions(name) };
}

interface Props {
  doc: Members;
  saved?: Saved;
  onSaved: (saved: Saved) => void;
}

export function SaveDialog(props: Props) {
  const name = nameOf(props.doc);
  const [round, setRound] = useState(0);
  // It is not read again after a lost reply: the next try would then save one more version.
  const held = useQuery({
    queryKey: ["held", name, useId(), round],
    queryFn: () => readHeld(name),
    staleTime: "static",
    gcTime: 0,
  });
  return <Opening query={held}>{(found) => <Choice {...props} held={found} onStale={() => setRound(round + 1)} />}</Opening>;
}

type Held = Awaited<ReturnType<typeof readHeld>>;

/** Says whose work saving would bury. */
function cautionsOf(doc: Members, opened: Saved | undefined, { latest, versions }: Held): string[] {
  if (!latest) return [];
  if (!opened) return [t("There is a workflow named {{name}} already. This becomes one of its versions.", { name: nameOf(doc) })];
  const cautions: string[] = [];
  const [version, newest] = [versionOf(opened.doc), parseMembers(latest.text)];
  const same = versions.find((other) => other.version === version);
  if (same && timeOf(same) !== opened.time) {
    cautions.push(
      t("Version {{version}} on the server is not the one that you opened. What was saved there is not in yours.", { version }),
    );
  }
  if (versionOf(newest) > version) {
    cautions.push(
      t("Version {{newest}} is newer than the one that you opened. Its changes are not in yours.", { newest: versionOf(newest) }),
    );
  }
  const known = new Set([...refsOf(doc), ...refsOf(opened.doc)]);
  const lacking = [...refsOf(newest)].filter((ref) => !known.has(ref));
  if (cautions.length && lacking.length) cautions.push(t("Yours lacks these tasks: {{refs}}.", { refs: lacking.join(", ") }));
  return cautions;
}

function Choice({ doc, saved, held, onSaved, onStale }: Props & { held: Held; onStale: () => void }) {
  const name = nameOf(doc);
  const next = (held.versions[0]?.version ?? 0) + 1;
  const opened = saved && nameOf(saved.doc) === name ? saved : undefined;
  // A copy has no part in its original's numbering.
  const version = saved && !opened && versionOf(doc) === versionOf(saved.doc) ? next : versionOf(doc);
  const existing = held.versions.find((other) => other.version === version);
  const [overwrite, setOverwrite] = useState(false);
  const target = existing && !overwrite ? next : version;

  const cautions = cautionsOf(doc, opened, held);
  const replaced = overwrite ? existing : held.versions[0];
  const theirs = useDocument(cautions.length ? workflowRoute(name, replaced?.version) : undefined, timeOf(replaced)).data;
  const before = cautions.length ? theirs : saved?.doc;

  async function submit({ save }: Submission): Promise<Saved> {
    const written = target === versionOf(doc) ? doc : withVersion(doc, target);
    const route = `/metadata/workflow${queryString({ overwrite, whole: true })}`;
    await save("POST", route, print(written), workflowRoute(name, target)).catch((error) => {
      if (!(error instanceof Conflict || error instanceof NameInUse)) throw error;
      onStale();
      throw new Error(t("Someone else has just saved {{name}}, so yours was not saved. Look again.", { name }));
    });
    // It is saved whether or not its time can be read.
    const now = await readVersions(name).catch(() => []);
    return { doc: written, time: timeOf(now.find((other) => other.version === target)) };
  }

  return (
    <FormDialog
      title={t("Save {{name}}", { name })}
      verb={overwrite ? t("Overwrite version {{version}}", { version }) : t("Save version {{version}}", { version: target })}
      size={saved ? "760px" : "md"}
      caution={cautions.length > 0}
      ready={cautions.length === 0}
      stored={held.latest}
      submit={submit}
      done={t("Saved {{name}} as version {{version}}", { name, version: target })}
      onSuccess={onSaved}
    >
      {cautions.length > 0 && <Alert color="orange">{cautions.join(" ")}</Alert>}
      {existing ? (
        <Radio.Group
          aria-label={t("Save as")}
          value={overwrite ? "over" : "new"}
          onChange={(value) => setOverwrite(value === "over")}
        >
          <Stack gap="xs">
            <Radio
              value="new"
              label={t("As version {{version}}", { version: next })}
              description={t("New runs use it, unless they ask for another.")}
            />
            <Radio
              value="over"
              label={t("Over version {{version}}", { version })}
              description={t("Runs that have started keep the definition they began with.")}
            />
          </Stack>
        </Radio.Group>
      ) : (
        <Text size="sm">{t("This becomes version {{version}}.", { version })}</Text>
      )}
      {before && <Diff before={before} after={doc} maxHeight="40vh" unified />}
    </FormDialog>
  );
}
