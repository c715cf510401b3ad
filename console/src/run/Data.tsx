import { Stack, Title } from "@mantine/core";
import { type JsonObject, path, useLive } from "../api";
import { JsonView } from "../ui/Code";
import { Loaded } from "../ui/states";
import { isOpen, type Outline } from "./outline";
import { t } from "./text";

export function Data({ run }: { run: Outline }) {
  const query = useLive<Record<"input" | "output" | "variables", JsonObject>>(
    path`/workflow/${run.workflowId}`,
    { includeTasks: false },
    isOpen(run),
  );
  return (
    <Loaded query={query}>
      {({ input, output, variables }) => (
        <Stack p="md">
          {Object.entries({ [t("Input")]: input, [t("Output")]: output, [t("Variables")]: variables }).map(([title, value]) => (
            <Stack key={title} gap={6}>
              <Title order={3}>{title}</Title>
              <JsonView label={title} value={value} />
            </Stack>
          ))}
        </Stack>
      )}
    </Loaded>
  );
}
