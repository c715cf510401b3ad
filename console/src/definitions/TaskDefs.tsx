import { Button, Drawer, Group, Stack, TextInput } from "@mantine/core";
import { IconPlus, IconSettings } from "@tabler/icons-react";
import { useState } from "react";
import { api, path, queryString, useAction } from "../api";
import { Fields } from "../form/Fields";
import { asText, type Members, setIn } from "../form/json";
import { DeleteDialog, useDialog } from "../ui/dialog";
import { useUrlState } from "../ui/filters";
import { formatDuration } from "../ui/format";
import { Act } from "../ui/role";
import { Empty, Loaded, Refusal } from "../ui/states";
import { Catalog } from "./Catalog";
import { taskDefFields } from "./fields/definitionFields";
import { post, type TaskDef, useDocument, useTaskDefs } from "./server";

const none = <span className="dim">–</span>;
const span = (seconds: number) => (seconds > 0 ? formatDuration(seconds * 1000) : none);

export function TaskDefsScreen() {
  const query = useTaskDefs();
  const url = useUrlState();
  const [creating, setCreating] = useState(false);
  const name = url.get("name");

  function close() {
    setCreating(false);
    url.set({ name: null, page: url.get("page") });
  }

  return (
    <>
      <Catalog
        at="/definitions/tasks"
        query={query}
        linkTo={(chosen) => queryString({ ...Object.fromEntries(url.params), name: chosen })}
        action={
          <Act variant="filled" needs="admin" icon={IconPlus} onClick={() => setCreating(true)}>
            New task definition
          </Act>
        }
        columns={[
          { title: "Retries", width: 100, right: true, cell: (row) => row.retryCount },
          { title: "Response timeout", width: 170, right: true, cell: (row) => span(row.responseTimeoutSeconds) },
          { title: "Timeout", width: 140, right: true, cell: (row) => span(row.timeoutSeconds) },
          { title: "Running at once", width: 160, right: true, cell: (row) => row.concurrentExecLimit || none },
        ]}
        empty={
          <Empty icon={IconSettings} title="No task definitions yet">
            One sets the retries, timeouts and limits of every task with its name, and puts that task in the editor's palette.
          </Empty>
        }
      />
      <Drawer
        opened={creating || name !== ""}
        onClose={close}
        closeOnClickOutside={false}
        title={name || "New task definition"}
        className="wrap"
      >
        {creating && <Form taken={query.data?.map((def) => def.name)} onDone={close} />}
        {name && <Existing key={name} name={name} onDone={close} />}
      </Drawer>
    </>
  );
}

function Existing({ name, onDone }: { name: string; onDone: () => void }) {
  const opened = useDocument(path`/metadata/taskdefs/${name}`, "editing");
  return <Loaded query={opened}>{(doc) => <Form opened={doc} onDone={onDone} />}</Loaded>;
}

const NAME_TAKEN = "There is a task definition of this name already.";

function Form({ opened, taken = [], onDone }: { opened?: Members; taken?: string[]; onDone: () => void }) {
  const dialog = useDialog();
  const [doc, setDoc] = useState<Members>(opened ?? new Map());
  const name = asText(doc.get("name"));
  const clash = taken.includes(name) && NAME_TAKEN;
  async function write() {
    // The route overwrites, and `taken` is as old as the list on screen.
    if (!opened && (await api.get<TaskDef[]>("/metadata/taskdefs")).some((def) => def.name === name)) throw new Error(NAME_TAKEN);
    await post("/metadata/taskdefs", [doc]);
  }
  const save = useAction(write, {
    inlineError: true,
    done: `Saved ${name}`,
    onSuccess: onDone,
  });

  function askToDelete() {
    onDone();
    dialog.open(
      <DeleteDialog what={name} route={path`/metadata/taskdefs/${name}`}>
        In new runs, tasks of this name get the default retries and timeouts.
      </DeleteDialog>,
    );
  }

  return (
    <Stack gap="sm">
      {!opened && (
        <TextInput
          size="xs"
          label="Name"
          data-autofocus
          value={name}
          error={clash}
          onChange={(event) => setDoc(setIn(doc, ["name"], event.currentTarget.value))}
        />
      )}
      <Fields fields={taskDefFields} of={doc} onChange={(at, value) => setDoc(setIn(doc, at, value))} />
      <Stack gap="sm" className="drawer-foot">
        <Refusal error={save.error} />
        <Group gap="xs" justify="flex-end">
          {opened && (
            <Act variant="light" color="red" needs="admin" mr="auto" onClick={askToDelete}>
              Delete
            </Act>
          )}
          <Button variant="default" onClick={onDone}>
            Cancel
          </Button>
          <Act
            variant="filled"
            needs="admin"
            barred={name ? clash : "It needs a name."}
            loading={save.isPending}
            onClick={save.mutate}
          >
            Save
          </Act>
        </Group>
      </Stack>
    </Stack>
  );
}
