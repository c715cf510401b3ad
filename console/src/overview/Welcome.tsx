import { Button, SimpleGrid, Stack, Text } from "@mantine/core";
import { IconPlayerPlay } from "@tabler/icons-react";
import { Link, useNavigate } from "react-router";
import fork from "../../../examples/fork.json";
import hello from "../../../examples/hello.json";
import loop from "../../../examples/loop.json";
import { api, startOnce, useAction, useOnce } from "../api";
import { runPath } from "../ui/links";
import { Panel } from "../ui/Page";
import { Act } from "../ui/role";
import { Empty } from "../ui/states";
import { t } from "./text";

const examples = [hello, fork, loop];
type Example = (typeof examples)[number];

/** A workflow of the user's may have an example's name, and must be neither replaced nor started. */
async function runExample(example: Example, key: string) {
  const names = await api.get<string[]>("/metadata/workflow/names");
  if (names.includes(example.name))
    return api.post<string>("/workflow", { name: example.name, workflowDef: example, ...startOnce(key) });
  await api.post("/metadata/workflow", example);
  return api.post<string>("/workflow", { name: example.name, ...startOnce(key) });
}

export function Welcome() {
  const navigate = useNavigate();
  const { keyOf } = useOnce();
  const run = useAction((example: Example) => runExample(example, keyOf(example.name)), {
    onSuccess: (id) => navigate(runPath(id)),
  });
  return (
    <Panel>
      <Empty icon={IconPlayerPlay} color="indigo" title={t("Nothing has run here yet")}>
        {t("Run an example to see a workflow from start to end. The server runs these by itself, so they need no worker.")}
      </Empty>
      <SimpleGrid cols={{ base: 1, md: 3 }} maw={860} mx="auto" px="md" mt={-16}>
        {examples.map((example) => (
          <Stack key={example.name} className="panel" p="md" gap={6} align="flex-start">
            <Text fw={600}>{example.name}</Text>
            <Text size="sm" c="dimmed" flex={1} mb={6}>
              {example.description}
            </Text>
            <Act
              needs="admin"
              variant="light"
              size="xs"
              icon={IconPlayerPlay}
              loading={run.isPending && run.variables === example}
              onClick={() => run.mutate(example)}
            >
              {t("Run {{name}}", { name: example.name })}
            </Act>
          </Stack>
        ))}
      </SimpleGrid>
      <Stack align="center" py="xl">
        <Button component={Link} to="/definitions" variant="subtle">
          {t("Or compose your own")}
        </Button>
      </Stack>
    </Panel>
  );
}
