import { Alert } from "@mantine/core";
import { api, formatJson, type Schema } from "../api";
import { JsonView } from "../ui/Code";
import { FormDialog } from "../ui/dialog";
import { JsonField, jsonIn, useFields } from "../ui/fields";
import { Warnings } from "../ui/Obstacle";
import { type Handler, handlerRoute, useLatestEntry } from "./handler";
import { t, tn } from "./text";

type Trial = Schema["HandlerTestReply"] & Schema["Review"];

function Verdict({ matched, actions, reason, warnings }: Trial) {
  if (reason) return <Alert color="red">{t("The condition failed: {{reason}}", { reason })}</Alert>;
  if (!matched) return <Alert color="gray">{t("The condition is false, so nothing would happen.")}</Alert>;
  return (
    <>
      <Alert color={warnings.length ? "gray" : "teal"}>
        {tn(actions.length, "It matches, and would try {{count}} action.", "It matches, and would try {{count}} actions.")}
      </Alert>
      <JsonView label={t("The actions")} value={actions} maxHeight={260} />
    </>
  );
}

const outcome = (trial: Trial) => (
  <>
    <Warnings warnings={trial.warnings} />
    <Verdict {...trial} />
  </>
);

export function DryRunDialog({ handler: { name, event } }: { handler: Handler }) {
  const latest = useLatestEntry(event);
  const form = useFields({ payload: undefined as string | undefined });
  const payload = form.typed.payload ?? formatJson(latest?.payload ?? {});
  async function test(): Promise<Trial> {
    const handler = await api.get<Handler>(handlerRoute(name));
    const [reply, review] = await Promise.all([
      api.post<Schema["HandlerTestReply"]>("/event/test", { handler, payload: jsonIn(t("Payload"), payload) }),
      api.post<Schema["Review"]>("/event/review", handler),
    ]);
    return { ...reply, ...review };
  }
  return (
    <FormDialog
      title={t("Dry run of {{name}}", { name })}
      verb={t("Try it")}
      size="xl"
      form={form}
      submit={test}
      outcome={outcome}
    >
      <JsonField
        label={t("Payload")}
        description={latest ? t("Nothing is changed. This starts as the event's latest message.") : t("Nothing is changed.")}
        height={180}
        {...form.value("payload")}
        value={payload}
      />
    </FormDialog>
  );
}
