import { Checkbox, Stack, Text } from "@mantine/core";
import { api, path } from "../api";
import { CancelFields, useCancelFields } from "../runs/CancelFields";
import { FormDialog } from "../ui/dialog";
import { useFields } from "../ui/fields";
import { countOf, FAILURES, type Outline, type RunSkill } from "./outline";
import { t } from "./text";
import { failedUndoings, undoingsOf } from "./undoing";

export function CancelDialog({ run }: { run: Outline }) {
  const form = useCancelFields();
  return (
    <FormDialog
      title={t("Cancel this run?")}
      verb={t("Cancel the run")}
      danger
      form={form}
      submit={() => api.post(path`/workflow/${run.workflowId}/cancel`, undefined, form.values)}
      done={t("Cancelling the run.")}
    >
      <Text size="sm">{t("Nothing new starts. Workers finish what they hold, and then what the run has done is undone.")}</Text>
      <CancelFields form={form} />
    </FormDialog>
  );
}

/** The undoings that are still to do, which someone may have done by hand. */
function leftToDo(run: Outline, skills: RunSkill[]): string[] {
  if (run.compensation) return failedUndoings(run).map(({ ref }) => ref);
  const undoings = undoingsOf(run, skills);
  const mayHaveActed = run.steps.filter(({ counts }) => countOf(counts, ["COMPLETED", ...FAILURES, "CANCELED"]) > 0);
  return mayHaveActed.flatMap(({ ref }) => undoings.get(ref) ?? []).reverse();
}

export function UndoDialog({ run, skills }: { run: Outline; skills: RunSkill[] }) {
  const form = useFields({ skip: [] as string[] });
  const refs = leftToDo(run, skills);
  const skips = new URLSearchParams(form.values.skip.map((ref) => ["skip", ref]));
  return (
    <FormDialog
      title={t("Undo this run?")}
      verb={t("Undo")}
      danger
      form={form}
      submit={() => api.post(`${path`/workflow/${run.workflowId}/compensate`}?${skips}`)}
      done={t("Undoing the run.")}
    >
      <Text size="sm">{t("Whatever is not yet undone is undone, the last task first. The run keeps its status.")}</Text>
      {refs.length > 0 && (
        <Checkbox.Group
          label={t("Already done by hand")}
          description={t("These are skipped, in every pass and batch.")}
          {...form.value("skip")}
        >
          <Stack gap={6} mt={6}>
            {refs.map((ref) => (
              <Checkbox key={ref} value={ref} label={ref} />
            ))}
          </Stack>
        </Checkbox.Group>
      )}
    </FormDialog>
  );
}
