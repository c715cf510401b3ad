import { Alert, Select, Text } from "@mantine/core";
import { useQuery } from "@tanstack/react-query";
import { api, path, type Schema } from "../api";
import { FormDialog } from "../ui/dialog";
import { useFields } from "../ui/fields";
import { Loading, Refusal } from "../ui/states";
import { useVersions } from "../ui/versions";
import { isOpen, type Outline } from "./outline";
import { t } from "./text";

type Upgrade = Schema["Upgrade"];

export const mayUpgrade = (run: Outline) =>
  (isOpen(run) || run.status === "FAILED" || run.status === "TIMED_OUT") && !run.endingAs && run.compensation !== "RUNNING";

const upgrade = (run: Outline, version: number, dryRun: boolean) =>
  api.post<Upgrade>(path`/workflow/${run.workflowId}/upgrade`, { version, dryRun });

function Preview({ run, version }: { run: Outline; version: number }) {
  const { data, error } = useQuery({
    queryKey: ["upgrade", run.workflowId, version],
    queryFn: () => upgrade(run, version, true),
    retry: false,
    gcTime: 0,
  });
  if (error) return <Refusal error={error} />;
  if (!data) return <Loading />;
  return data.passed.length > 0 ? (
    <Alert color="yellow" title={t("The run fits version {{version}}.", { version })}>
      {t("It is past these new tasks, which will not run: {{tasks}}", { tasks: data.passed.join(", ") })}
    </Alert>
  ) : (
    <Alert color="teal" title={t("The run fits version {{version}}.", { version })}>
      {t("It misses no new task.")}
    </Alert>
  );
}

export function UpgradeDialog({ run }: { run: Outline }) {
  const registered = useVersions(run.workflowName);
  const others = (registered ?? []).filter((version) => version !== run.workflowVersion);
  const form = useFields({ version: "" });
  const version = form.values.version ? Number(form.values.version) : others[0];
  const none = t("This workflow has no other version.");
  return (
    <FormDialog
      title={t("Upgrade this run?")}
      verb={t("Upgrade")}
      submit={() => (version === undefined ? Promise.reject(new Error(none)) : upgrade(run, version, false))}
      done={({ to }) => t("The run follows version {{to}} now.", { to })}
    >
      <Text size="sm">
        {t("It is at version {{version}}. Its open tasks keep their inputs, and all that follows comes from the other version.", {
          version: run.workflowVersion,
        })}
      </Text>
      <Select
        label={t("To version")}
        data-autofocus
        allowDeselect={false}
        data={others.map(String)}
        placeholder={registered && none}
        value={version === undefined ? null : String(version)}
        onChange={(chosen) => form.set("version", chosen ?? "")}
      />
      {version !== undefined && <Preview run={run} version={version} />}
    </FormDialog>
  );
}
