import { Stack, Title } from "@mantine/core";
import { type JsonObject, path } from "../api";
import { Loaded } from "../ui/states";
import { PayloadView } from "./Files";
import { useRunPart } from "./live";
import type { Outline } from "./outline";
import { t } from "./text";

export function Data({ run }: { run: Outline }) {
  const query = useRunPart<Record<"input" | "output" | "variables", JsonObject>>(path`/workflow/${run.workflowId}`, {
    includeTasks: false,
  });
  return (
    <Loaded query={query}>
      {({ input, output, variables }) => (
        <Stack p="md">
          {Object.entries({ [t("Input")]: input, [t("Output")]: output, [t("Variables")]: variables }).map(([title, value]) => (
            <Stack key={title} gap={6}>
              <Title order={3}>{title}</Title>
              <PayloadView label={title} value={value} />
            </Stack>
          ))}
        </Stack>
      )}
    </Loaded>
  );
}
