import { Alert, Anchor, Button, Group, Modal, Stack, Text } from "@mantine/core";
import { useState } from "react";
import { Link, useNavigate } from "react-router";
import { path, useAction } from "../api";
import { Refusal } from "../ui/states";
import { asMembers, asText, asTexts, type Json, type Members, setIn } from "./document/json";
import { type Field, Fields } from "./form/Fields";
import { post } from "./server";

const fields: Field[] = [
  { label: "Input", control: "members", at: ["input"], noun: "input" },
  { label: "Correlation id", control: "text", at: ["correlationId"], placeholder: "Optional" },
];

interface Props {
  doc: Members;
  /** Runs the document as it is, without saving it, and stays on the page. */
  draft?: boolean;
  onClose: () => void;
}

export function RunDialog({ doc, draft, onClose }: Props) {
  const navigate = useNavigate();
  const name = asText(doc.get("name"));
  const [request, setRequest] = useState<Members>(() => {
    const declared = asTexts(doc.get("inputParameters")).map((key): [string, Json] => [key, ""]);
    return new Map([["input", new Map([...declared, ...asMembers(doc.get("inputTemplate"))])]]);
  });
  const start = useAction(
    () => {
      const named = setIn(setIn(request, ["name"], name), ["version"], doc.get("version"));
      return post("/workflow", setIn(named, ["workflowDef"], draft ? doc : undefined));
    },
    { inlineError: true, onSuccess: (id) => draft || navigate(path`/runs/${id}`) },
  );

  return (
    <Modal opened onClose={onClose} title={`Run ${name}`} className="wrap">
      <Stack gap="sm">
        {draft && (
          <Text size="sm" c="dimmed">
            This runs the workflow as it is in the editor, without saving it. Its tasks run for real.
          </Text>
        )}
        <Fields fields={fields} of={request} onChange={(at, value) => setRequest(setIn(request, at, value))} />
        <Refusal error={start.error} />
        {draft && start.data && (
          <Alert color="teal">
            The run has started.{" "}
            <Anchor component={Link} to={path`/runs/${start.data}`} target="_blank" size="sm">
              Follow it in a new tab
            </Anchor>
          </Alert>
        )}
        <Group justify="flex-end" gap="xs" mt="xs">
          <Button variant="default" onClick={onClose}>
            {start.data ? "Close" : "Cancel"}
          </Button>
          <Button loading={start.isPending} onClick={() => start.mutate()}>
            Start run
          </Button>
        </Group>
      </Stack>
    </Modal>
  );
}
