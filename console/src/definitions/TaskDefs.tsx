import { Button, Drawer, Group, Stack, TextInput } from "@mantine/core";
import { IconPlus, IconSettings } from "@tabler/icons-react";
import { useState } from "react";
import { useSearchParams } from "react-router";
import { api, path, useAction } from "../api";
import { formatDuration } from "../ui/format";
import { Empty, Loaded, Refusal } from "../ui/states";
import { Catalog } from "./Catalog";
import { Confirm } from "./Confirm";
import { asText, type Members, setIn } from "./document/json";
import { taskDefFields } from "./form/definitionFields";
import { Fields } from "./form/Fields";
import { taskDefLink } from "./links";
import { post, useDocument, useTaskDefs } from "./server";

const span = (seconds: number) => seconds > 0 && formatDuration(seconds * 1000);

export function TaskDefsScreen() {
  const query = useTaskDefs();
  const [params, setParams] = useSearchParams();
  const [creating, setCreating] = useState(false);
  const [deleted, setDeleted] = useState<string>();
  const name = params.get("name") ?? undefined;
  const opened = useDocument(name && name !== deleted ? path`/metadata/taskdefs/${name}` : undefined);

  function close() {
    setCreating(false);
    setParams({}, { replace: true });
  }

  return (
    <>
      <Catalog
        list="Tasks"
        query={query}
        linkTo={taskDefLink}
        action={
          <Button leftSection={<IconPlus size={15} />} onClick={() => setCreating(true)}>
            New task definition
          </Button>
        }
        columns={[
          ["Retries", (row) => String(row.retryCount)],
          ["Response timeout", (row) => span(row.responseTimeoutSeconds)],
          ["Timeout", (row) => span(row.timeoutSeconds)],
          ["Running at once", (row) => row.concurrentExecLimit],
        ]}
        empty={
          <Empty icon={IconSettings} title="No task definitions yet">
            One sets the retries, timeouts and limits of every task with its name, and puts that task in the editor's palette.
          </Empty>
        }
      />
      <Drawer
        opened={creating || name !== undefined}
        onClose={close}
        closeOnClickOutside={false}
        title={name ?? "New task definition"}
        className="wrap"
      >
        {creating && <Form taken={query.data?.map((def) => def.name)} onDone={close} onDeleted={setDeleted} />}
        {name && <Loaded query={opened}>{(doc) => <Form opened={doc} onDone={close} onDeleted={setDeleted} />}</Loaded>}
      </Drawer>
    </>
  );
}

interface FormProps {
  opened?: Members;
  taken?: string[];
  onDone: () => void;
  onDeleted: (name: string) => void;
}

function Form({ opened, taken = [], onDone, onDeleted }: FormProps) {
  const [doc, setDoc] = useState<Members>(opened ?? new Map());
  const [deleting, setDeleting] = useState(false);
  const name = asText(doc.get("name"));
  const clash = taken.includes(name);
  const save = useAction(() => post("/metadata/taskdefs", [doc]), {
    inlineError: true,
    done: `Saved ${name}`,
    onSuccess: onDone,
  });
  const remove = useAction(() => api.delete(path`/metadata/taskdefs/${name}`), {
    done: `Deleted ${name}`,
    onSuccess() {
      onDeleted(name);
      onDone();
    },
  });

  return (
    <Stack gap="sm">
      {!opened && (
        <TextInput
          size="xs"
          label="Name"
          data-autofocus
          value={name}
          error={clash && "There is a task definition of this name already."}
          onChange={(event) => setDoc(setIn(doc, ["name"], event.currentTarget.value))}
        />
      )}
      <Fields fields={taskDefFields} of={doc} onChange={(at, value) => setDoc(setIn(doc, at, value))} />
      <Stack gap="sm" className="drawer-foot">
        <Refusal error={save.error} />
        <Group gap="xs" justify="flex-end">
          {opened && (
            <Button variant="subtle" color="red" mr="auto" onClick={() => setDeleting(true)}>
              Delete
            </Button>
          )}
          <Button variant="default" onClick={onDone}>
            Cancel
          </Button>
          <Button disabled={!name || clash} loading={save.isPending} onClick={() => save.mutate()}>
            Save
          </Button>
        </Group>
      </Stack>
      {deleting && (
        <Confirm
          title={`Delete ${name}?`}
          action="Delete"
          busy={remove.isPending}
          onConfirm={remove.mutate}
          onClose={() => setDeleting(false)}
        >
          In new runs, tasks of this name get the default retries and timeouts.
        </Confirm>
      )}
    </Stack>
  );
}
