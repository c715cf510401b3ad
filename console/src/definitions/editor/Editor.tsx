import { Badge, Group } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { IconArrowBackUp, IconArrowForwardUp, IconPlayerPlay } from "@tabler/icons-react";
import { useEffect, useEffectEvent, useMemo, useState } from "react";
import { useLocation, useNavigate, useSearchParams } from "react-router";
import { announce, failed } from "../../api";
import { asText, type Members, membersOf, print } from "../../form/json";
import { FormContext, focusFault, useRefusing } from "../../form/state";
import { focusCard } from "../../graph/Canvas";
import { Command } from "../../ui/buttons";
import { useDialog } from "../../ui/dialog";
import { Page } from "../../ui/Page";
import { Act, useMay } from "../../ui/role";
import { Loaded } from "../../ui/states";
import { useUnsaved } from "../../ui/unsaved";
import { editorLink, home, workflowLink } from "../links";
import { RunDialog } from "../RunDialog";
import { useDocument, workflowRoute } from "../server";
import { t } from "../text";
import { useHistory } from "./history";
import type { Malformed } from "./JsonPane";
import { nameOf, SaveDialog, type Saved, versionOf, withVersion } from "./SaveDialog";
import { Shortcuts } from "./Shortcuts";
import { Workbench } from "./Workbench";

const blank = membersOf({ name: "new_workflow", version: 1, tasks: [] });

/** Saving changes the address but carries the visit on, so that the editor and its undo history stay. */
export function EditorScreen() {
  const location = useLocation();
  const visit: string = location.state?.visit ?? location.key;
  return <Opener key={visit} visit={visit} />;
}

function Opener({ visit }: { visit: string }) {
  const [params] = useSearchParams();
  const name = params.get("name");
  const [route] = useState(name ? workflowRoute(name, params.get("version")) : undefined);
  const opened = useDocument(route, visit);
  return route ? <Loaded query={opened}>{(doc) => <Editor visit={visit} opened={doc} />}</Loaded> : <Editor visit={visit} />;
}

function Editor({ visit, opened }: { visit: string; opened?: Members }) {
  const navigate = useNavigate();
  const session = useHistory(opened ?? blank);
  const { doc } = session;
  const [stored, setStored] = useState<Saved | undefined>(
    opened && { doc: opened, time: Number(asText(opened.get("updateTime"))) || Number(asText(opened.get("createTime"))) },
  );
  const [malformed, setMalformed] = useState<Malformed>();
  const dialog = useDialog();
  const maySave = useMay("admin");
  const changed = useMemo(() => print(doc) !== print(stored?.doc ?? blank), [doc, stored]);
  const unsaved = changed || malformed !== undefined;
  const draft = changed || !stored;
  const barred = malformed && t("Mend the JSON first.");

  const refusing = useRefusing();
  useUnsaved((next) => (unsaved || refusing.size > 0) && next?.state?.visit !== visit);
  /** While a field refuses its text, the document is not what the form shows. This then says so, and is false. */
  function mended(): boolean {
    if (refusing.size === 0) return true;
    focusFault(document);
    announce(failed(t("Mend the marked fields first.")));
    return false;
  }
  const select = (id?: string) => (id === session.selected || mended()) && session.select(id);

  // The dialog opens a render later, so that it gets any edit that the same key press has made.
  const [saveRequests, setSaveRequests] = useState(0);
  const save = () => setSaveRequests(saveRequests + 1);
  const openSaveDialog = useEffectEvent(
    () => mended() && dialog.open(<SaveDialog doc={doc} saved={stored} onSaved={finishSaving} />),
  );
  useEffect(() => {
    if (saveRequests) openSaveDialog();
  }, [saveRequests]);

  useWindowEvent("keydown", (event) => {
    const target = event.target as HTMLElement;
    if (!(event.ctrlKey || event.metaKey) || event.altKey || target.closest("[role=dialog]")) return;
    const key = event.key.toLowerCase();
    if (key === "s") {
      event.preventDefault();
      // A name that is still being typed is taken when its input is left.
      target.blur();
      target.focus();
      if (maySave && !barred) save();
    } else if ((key === "z" || key === "y") && !malformed && !target.closest("[data-own-undo]")) {
      event.preventDefault();
      (key === "y" || event.shiftKey ? session.redo : session.undo)();
      if (target.dataset.card) requestAnimationFrame(followSelection);
    }
  });

  function finishSaving(saved: Saved) {
    const version = versionOf(saved.doc);
    if (version !== versionOf(doc)) session.amend((revision) => withVersion(revision, version));
    setStored(saved);
    navigate(editorLink(nameOf(saved.doc), version), { replace: true, state: { visit } });
  }

  const crumbs = stored
    ? [home, { label: nameOf(stored.doc), to: workflowLink(nameOf(stored.doc), versionOf(stored.doc)) }]
    : [home];
  return (
    <Page
      fill
      title={nameOf(doc) || t("Unnamed workflow")}
      crumbs={crumbs}
      badge={
        <>
          <Badge variant="default">{stored ? t("Version {{version}}", { version: versionOf(doc) }) : t("New")}</Badge>
          {unsaved && <Badge color="orange">{t("Unsaved changes")}</Badge>}
        </>
      }
      actions={
        <>
          <Group gap={2} mr={4}>
            <Command label={t("Undo")} icon={IconArrowBackUp} disabled={!session.canUndo || !!malformed} onClick={session.undo} />
            <Command
              label={t("Redo")}
              icon={IconArrowForwardUp}
              disabled={!session.canRedo || !!malformed}
              onClick={session.redo}
            />
            <Shortcuts />
          </Group>
          <Act
            icon={IconPlayerPlay}
            needs={draft ? "admin" : "operator"}
            barred={barred}
            onClick={() => mended() && dialog.open(<RunDialog doc={doc} draft={draft} />)}
          >
            {t("Run")}
          </Act>
          <Act variant="filled" needs="admin" barred={barred} onClick={save}>
            {t("Save")}
          </Act>
        </>
      }
    >
      <FormContext value={{ refusing, faults: [] }}>
        <Workbench session={{ ...session, select }} mended={mended} malformed={malformed} onMalformed={setMalformed} />
      </FormContext>
    </Page>
  );
}

/** An undo can take away the card that had the focus. */
function followSelection() {
  focusCard(document.body, document.querySelector<HTMLElement>("[data-card][aria-pressed=true]")?.dataset.card ?? "start");
}
