import { Tabs, TextInput } from "@mantine/core";
import { IconPlus, IconSend } from "@tabler/icons-react";
import { useMatch, useNavigate } from "react-router";
import { api } from "../api";
import { ObjectField } from "../form/ObjectField";
import { FormDialog, useDialog } from "../ui/dialog";
import { jsonIn, useFields } from "../ui/fields";
import { messagePath } from "../ui/links";
import { Page } from "../ui/Page";
import { Act } from "../ui/role";
import { HandlerDialog } from "./HandlerDialog";
import { Handlers } from "./Handlers";
import { Log } from "./Log";

function PublishDialog() {
  const navigate = useNavigate();
  const { values, value, text } = useFields({ event: "", payload: "{}" });
  const publish = () =>
    api.post<{ messageId: string }>("/event/publish", { event: values.event, payload: jsonIn("Payload", values.payload) });
  return (
    <FormDialog
      title="Publish a message"
      verb="Publish"
      size="lg"
      submit={publish}
      onSuccess={({ messageId }) => navigate(messagePath(messageId))}
    >
      <TextInput label="Event" placeholder="conductor:order:paid" required data-autofocus {...text("event")} />
      <ObjectField label="Payload" {...value("payload")} />
    </FormDialog>
  );
}

export default function Events() {
  const { open } = useDialog();
  const navigate = useNavigate();
  const tab = useMatch("/events/handlers") ? "handlers" : "log";
  const actions = (
    <>
      <Act icon={IconSend} onClick={() => open(<PublishDialog />)}>
        Publish
      </Act>
      <Act needs="admin" variant="filled" icon={IconPlus} onClick={() => open(<HandlerDialog />)}>
        New handler
      </Act>
    </>
  );
  return (
    <Page title="Events" actions={actions}>
      <Tabs value={tab} keepMounted={false} onChange={(chosen) => navigate(chosen === "log" ? "/events" : "/events/handlers")}>
        <Tabs.List>
          <Tabs.Tab value="log">Log</Tabs.Tab>
          <Tabs.Tab value="handlers">Handlers</Tabs.Tab>
        </Tabs.List>
        <Tabs.Panel value="log" className="stack">
          <Log />
        </Tabs.Panel>
        <Tabs.Panel value="handlers" className="stack">
          <Handlers />
        </Tabs.Panel>
      </Tabs>
    </Page>
  );
}
