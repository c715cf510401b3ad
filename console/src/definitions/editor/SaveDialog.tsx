import { Alert, Button, Group, Modal, Radio, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { useAction } from "../../api";
import { asText, type Members, Numeral, setIn } from "../../form/json";
import { useDialog } from "../../ui/dialog";
import { Loaded, Refusal } from "../../ui/states";
import { Diff } from "../Diff";
import { post, readVersions, timeOf, useVersions, type Version } from "../server";

/** A definition as it was when it was opened or last saved. */
export interface Stored {
  doc: Members;
  /** When the server last wrote it. */
  time?: number;
}

export const nameOf = (doc: Members) => asText(doc.get("name"));
export const versionOf = (doc: Members) => Number(asText(doc.get("version")) || 1);
export const withVersion = (doc: Members, version: number) => setIn(doc, ["version"], new Numeral(String(version)));

interface Props {
  doc: Members;
  stored?: Stored;
  onSaved: (stored: Stored) => void;
}

export function SaveDialog(props: Props) {
  const { close } = useDialog();
  const name = nameOf(props.doc);
  const versions = useVersions(name);
  return (
    <Modal opened onClose={close} returnFocus={false} title={`Save ${name}`} size={props.stored ? 760 : "md"} className="wrap">
      <Loaded query={versions}>{(all) => <Choice {...props} versions={all} />}</Loaded>
    </Modal>
  );
}

function Choice({ doc, stored, versions, onSaved }: Props & { versions: Version[] }) {
  const { close } = useDialog();
  const [name, version] = [nameOf(doc), versionOf(doc)];
  const existing = versions.find((other) => other.version === version);
  const fresh = existing ? (versions[0]?.version ?? 0) + 1 : version;
  const [overwrite, setOverwrite] = useState(false);

  const save = useAction(
    async (): Promise<Stored> => {
      const saved = overwrite || !existing ? doc : withVersion(doc, fresh);
      await post("/metadata/workflow", saved, { overwrite });
      // It is saved whether or not its time can be read.
      const now = await readVersions(name).catch(() => []);
      return { doc: saved, time: timeOf(now.find((other) => other.version === versionOf(saved))) };
    },
    {
      inlineError: true,
      done: (saved) => `Saved ${name} as version ${versionOf(saved.doc)}`,
      onSuccess(saved) {
        close();
        onSaved(saved);
      },
    },
  );

  const opened = stored && nameOf(stored.doc) === name ? stored : undefined;
  let caution: string | undefined;
  if (!opened && versions.length) caution = `There is a workflow named ${name} already. This becomes one of its versions.`;
  else if (opened && existing && timeOf(existing) !== opened.time) {
    caution = `Version ${version} on the server is not the one that you opened. Overwriting it discards what was saved there.`;
  }

  return (
    <Stack>
      {caution && <Alert color="yellow">{caution}</Alert>}
      {existing ? (
        <Radio.Group aria-label="Save as" value={overwrite ? "over" : "new"} onChange={(value) => setOverwrite(value === "over")}>
          <Stack gap="xs">
            <Radio value="new" label={`As version ${fresh}`} description="New runs use it, unless they ask for another." />
            <Radio
              value="over"
              label={`Over version ${version}`}
              description="Runs that have started keep the definition they began with."
            />
          </Stack>
        </Radio.Group>
      ) : (
        <Text size="sm">This becomes version {version}.</Text>
      )}
      {stored && <Diff before={stored.doc} after={doc} maxHeight="40vh" unified />}
      <Refusal error={save.error} />
      <Group justify="flex-end" gap="xs">
        <Button variant="default" onClick={close}>
          Cancel
        </Button>
        <Button autoFocus loading={save.isPending} color={overwrite ? "orange" : undefined} onClick={() => save.mutate()}>
          {overwrite ? `Overwrite version ${version}` : `Save version ${fresh}`}
        </Button>
      </Group>
    </Stack>
  );
}
