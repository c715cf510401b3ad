import { Button, Group, Modal, Stack, Text } from "@mantine/core";
import { createContext, type FormEvent, type ReactNode, use, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { useLocation } from "react-router";
import { ApiError, api, type Outcome, type Stored, useAction, useStored } from "../api";
import { FormContext, focusFault, useRefusing } from "../form/state";
import type { Form } from "./fields";
import { Obstacle } from "./Obstacle";
import { isRepeat } from "./role";
import { Failure } from "./states";
import { Conflict, Doubts, type Submission, useSubmission } from "./submission";
import { t } from "./text";
import { DiscardDialog, LeaveGuard, useUnsaved } from "./unsaved";

const DialogContext = createContext({ open: (_: ReactNode) => {}, close: () => {} });

/** Opens one dialog at a time. It outlives the row that opened it, which a refresh may remove. */
export const useDialog = () => use(DialogContext);

export function DialogHost({ children }: { children: ReactNode }) {
  const [shown, setShown] = useState<ReactNode>();
  const [opener, setOpener] = useState<HTMLElement>();
  const open = (dialog: ReactNode) => {
    const focused = document.activeElement as HTMLElement;
    // A menu's items go away with it, so focus returns to its button.
    setOpener(document.getElementById(focused.closest("[role=menu]")?.getAttribute("aria-labelledby") ?? "") ?? focused);
    setShown(dialog);
  };
  const close = () => {
    setShown(undefined);
    opener?.focus();
  };
  // A link in a dialog leads away from what it is about.
  const { pathname } = useLocation();
  const [shownAt, setShownAt] = useState(pathname);
  if (shownAt !== pathname) {
    setShownAt(pathname);
    setShown(undefined);
  }
  // A reply may come after its dialog was dismissed, and must not close the next one.
  const latest = useRef(shown);
  latest.current = shown;
  const closeIfShown = () => {
    if (latest.current === shown) close();
  };
  return (
    <DialogContext value={{ open, close }}>
      {children}
      <DialogContext value={{ open, close: closeIfShown }}>{shown}</DialogContext>
      <LeaveGuard />
    </DialogContext>
  );
}

interface FormProps<Result, Value> {
  title: string;
  /** The label of the button that submits. */
  verb: string;
  danger?: boolean;
  size?: string;
  /** From useFields. The dialog learns from it whether there is work to lose, and marks its inputs with the server's faults. */
  form?: Form;
  /** What is edited, from <Editing>. */
  stored?: Stored<Value>;
  /** What it throws is shown in the dialog, which keeps what was typed. */
  submit: (submission: Submission<Value>) => Promise<Result>;
  done?: Outcome | ((result: Result) => Outcome);
  onSuccess?: (result: Result) => void;
  /** Keeps the dialog open, to show this under the form. */
  outcome?: (result: Result) => ReactNode;
  /** Goes before the buttons. */
  aside?: ReactNode;
  children: ReactNode;
}

export function FormDialog<Result, Value = unknown>(props: FormProps<Result, Value>) {
  const { title, verb, danger, size, form, stored, submit, done, onSuccess, outcome, aside, children } = props;
  const { close } = useDialog();
  const element = useRef<HTMLFormElement>(null);
  const content = JSON.stringify(form?.typed ?? null);
  const refusing = useRefusing();
  const submission = useSubmission(stored);
  /** The content that there is no harm in losing. A ref, since a success may navigate before the next render. */
  const safe = useRef(content);
  const [asking, setAsking] = useState(false);

  async function send(sent: string) {
    try {
      if (refusing.size > 0) throw new Error(t("Mend the marked fields first."));
      const result = await submit(submission.begin(sent));
      safe.current = sent;
      submission.end();
      return result;
    } catch (error) {
      flushSync(() => form?.mark(error instanceof ApiError ? error.validationErrors : []));
      focusFault(element.current);
      throw error;
    }
  }
  const action = useAction(send, {
    done,
    inlineError: true,
    onSuccess: (result) => {
      if (!outcome) close();
      onSuccess?.(result);
    },
  });

  const unsaved = () => content !== safe.current || refusing.size > 0;
  useUnsaved((next) => next?.pathname !== location.pathname && unsaved());
  // What the server said of other content is no longer true.
  const current = action.variables === content;
  const overrides = action.error instanceof Conflict || (action.error instanceof Doubts && current);

  function onSubmit(event: FormEvent) {
    event.preventDefault();
    if (!action.isPending) action.mutate(content);
  }

  return (
    <>
      <Modal
        opened
        onClose={() => (unsaved() ? setAsking(true) : close())}
        title={title}
        size={size}
        closeOnClickOutside={false}
        closeOnEscape={!asking}
        returnFocus={false}
        className="wrap"
      >
        <form ref={element} onSubmit={onSubmit}>
          <Stack gap="sm">
            <FormContext value={{ refusing, faults: form?.faults ?? [] }}>{children}</FormContext>
            <Obstacle error={action.error} />
            {action.isSuccess && current && outcome?.(action.data)}
            <Group justify="flex-end" gap="xs" className="dialog-foot">
              {aside}
              <Button variant="default" onClick={close}>
                {action.isSuccess ? t("Done") : t("Cancel")}
              </Button>
              <Button
                type="submit"
                color={danger ? "red" : overrides ? "orange" : undefined}
                loading={action.isPending}
                onClick={(event) => isRepeat(event) && event.preventDefault()}
              >
                {overrides ? t("{{verb}} anyway", { verb }) : verb}
              </Button>
            </Group>
          </Stack>
        </form>
      </Modal>
      {asking && <DiscardDialog onKeep={() => setAsking(false)} onDiscard={close} />}
    </>
  );
}

/** Reads what a dialog edits as the dialog opens: a row of a list may be stale, and has no ETag. */
export function Editing<Value>({ route, children }: { route: string; children: (stored: Stored<Value>) => ReactNode }) {
  const { close } = useDialog();
  const { data, error, refetch } = useStored<Value>(route);
  if (data) return children(data);
  return (
    error && (
      <Modal opened onClose={close} returnFocus={false} className="wrap">
        <Failure error={error} retry={refetch} />
      </Modal>
    )
  );
}

interface DeleteProps {
  what: string;
  route: string;
  onSuccess?: () => void;
  /** What follows from it. */
  children: ReactNode;
}

export function DeleteDialog({ what, route, onSuccess, children }: DeleteProps) {
  return (
    <FormDialog
      danger
      title={t("Delete {{what}}?", { what })}
      verb={t("Delete")}
      submit={() => api.delete(route)}
      done={t("Deleted {{what}}.", { what })}
      onSuccess={onSuccess}
    >
      <Text size="sm">{children}</Text>
    </FormDialog>
  );
}
