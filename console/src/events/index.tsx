import { Tabs, TextInput } from "@mantine/core";
import { IconPlus, IconSend } from "@tabler/icons-react";
import { useMatch, useNavigate } from "react-router";
import { api, type Schema } from "../api";
import { ObjectField } from "../form/ObjectField";
import { FormDialog, useDialog } from "../ui/dialog";
import { jsonIn, useFields } from "../ui/fields";
import { messagePath } from "../ui/links";
import { Page } from "../ui/Page";
import { Act } from "../ui/role";
import type { Submission } from "../ui/submission";
import { HandlerDialog } from "./HandlerDialog";
import { Handlers } from "./Handlers";
import { Log } from "./Log";
import { t } from "./text";
import { WebhookDialog } from "./WebhookDialog";
import { Webhooks } from "./Webhooks";

function PublishDialog() {
  const navigate = useNavigate();
  const form = useFields({ event: "", payload: "{}" });
  const { values, value, text } = form;
  const publish = ({ key }: Submission) =>
    api.post<Schema["PublishReply"]>("/event/publish", {
      id: key,
      event: values.event,
      payload: jsonIn(t("Payload"), values.payload),
    });
  return (
    <FormDialog
      title={t("Publish a message")}
      verb={t("Publish")}
      size="lg"
      form={form}
      submit={publish}
      onSuccess={({ messageId }) => navigate(messagePath(messageId))}
    >
      <TextInput label={t("Event")} placeholder="conductor:order:paid" required data-autofocus {...text("event")} />
      <ObjectField label={t("Payload")} {...value("payload")} />
    </FormDialog>
  );
}

export default function Events() {
  const { open } = useDialog();
  const navigate = useNavigate();
  const named = useMatch("/events/:tab")?.params.tab;
  const tab = named === "handlers" || named === "webhooks" ? named : "log";
  const actions = (
    <>
      <Act icon={IconSend} onClick={() => open(<PublishDialog />)}>
        {t("Publish")}
      </Act>
      {tab === "webhooks" ? (
        <Act needs="admin" variant="filled" icon={IconPlus} onClick={() => open(<WebhookDialog />)}>
          {t("New webhook")}
        </Act>
      ) : (
        <Act needs="admin" variant="filled" icon={IconPlus} onClick={() => open(<HandlerDialog />)}>
          {t("New handler")}
        </Act>
      )}
    </>
  );
  return (
    <Page title={t("Events")} actions={actions}>
      <Tabs value={tab} keepMounted={false} onChange={(chosen) => navigate(chosen === "log" ? "/events" : `/events/${chosen}`)}>
        <Tabs.List>
          <Tabs.Tab value="log">{t("Log")}</Tabs.Tab>
          <Tabs.Tab value="handlers">{t("Handlers")}</Tabs.Tab>
          <Tabs.Tab value="webhooks">{t("Webhooks")}</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="log" className="stack">
          <Log />
        </Tabs.Panel>
        <Tabs.Panel value="handlers" className="stack">
          <Handlers />
        </Tabs.Panel>
        <Tabs.Panel value="webhooks" className="stack">
          <Webhooks />
        </Tabs.Panel>
      </Tabs>
    </Page>
  );
}
