import { TextInput } from "@mantine/core";
import { DurationField } from "../form/AmountFields";
import { useFields } from "../ui/fields";
import { t } from "./text";

/** Its values are the query of a cancel. */
export const useCancelFields = () => useFields({ reason: "", graceSeconds: undefined as number | undefined });

export function CancelFields({ form }: { form: ReturnType<typeof useCancelFields> }) {
  return (
    <>
      <TextInput label={t("Reason")} data-autofocus {...form.text("reason")} />
      <DurationField label={t("Wait for workers at most")} placeholder="5m" {...form.value("graceSeconds")} />
    </>
  );
}
