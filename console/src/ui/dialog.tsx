import { Button, Group, Modal, Stack, Text } from "@mantine/core";
import type { UseQueryResult } from "@tanstack/react-query";
import { createContext, type FormEvent, type ReactNode, use, useEffect, useRef, useState } from "react";
import { useLocation } from "react-router";
import { ApiError, type Outcome, type Stored, useAction, useStored } from "../api";
import { FormContext, focusFault, useRefusing } from "../form/state";
import type { Form } from "./fields";
import { Obstacle } from "./Obstacle";
import { Act, type Role } from "./role";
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
  // A dialog that has been replaced must not close its successor.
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
  /** The role that may submit, for a dialog that others can open to read. */
  needs?: Role;
  /** The form shows a warning of its own, so the button says "anyway". */
  caution?: boolean;
  /** There is nothing to fill in, so the focus starts on the button. */
  ready?: boolean;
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
  /** For a dialog that the URL opens, and not useDialog. */
  onClose?: () => void;
  /** Goes before the buttons. */
  aside?: (close: () => void) => ReactNode;
  children: ReactNode;
}

export function FormDialog<Result, Value = unknown>(props: FormProps<Result, Value>) {
  const {
    title,
    verb,
    danger,
    needs = "viewer",
    caution,
    ready,
    size,
    form,
    stored,
    submit,
    done,
    onSuccess,
    outcome,
    onClose,
    aside,
    children,
  } = props;
  const host = useDialog();
  const { pathname } = useLocation();
  const element = useRef<HTMLFormElement>(null);
  const content = JSON.stringify(form?.typed ?? null);
  const refusing = useRefusing();
  const submission = useSubmission(stored);
  /** The content that there is no harm in losing. A ref, since closing may navigate before the next render. */
  const safe = useRef(content);
  const [asking, setAsking] = useState(false);

  function close() {
    // A reply may come after its dialog was dismissed, and must not close the next one.
    if (!element.current) return;
    safe.current = content;
    refusing.clear();
    (onClose ?? host.close)();
  }

  async function send(sent: string) {
    try {
      if (refusing.size > 0) throw new Error(t("Mend the marked fields first."));
      const result = await submit(submission.begin(sent));
      safe.current = sent;
      submission.end();
      return result;
    } catch (error) {
      form?.mark(error instanceof ApiError ? error.validationErrors : []);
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
  useUnsaved((next) => (onClose !== undefined || next?.pathname !== pathname) && unsaved());

  // The answer may be out of sight, below a long form.
  const { error, data } = action;
  useEffect(() => {
    if (!error && data === undefined) return;
    if (!focusFault(element.current)) element.current?.scrollIntoView({ block: "end" });
  }, [error, data]);

  // What the server said of other content is no longer true.
  const current = action.variables === content;
  const overrides = caution || action.error instanceof Conflict || (action.error instanceof Doubts && current);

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
              {aside?.(close)}
              <Button variant="default" onClick={close}>
                {action.isSuccess ? t("Done") : t("Cancel")}
              </Button>
              <Act
                type="submit"
                variant="filled"
                needs={needs}
                color={danger ? "red" : overrides ? "orange" : undefined}
                loading={action.isPending}
                data-autofocus={ready || undefined}
              >
                {overrides ? t("{{verb}} anyway", { verb }) : verb}
              </Act>
            </Group>
          </Stack>
        </form>
      </Modal>
      {asking && <DiscardDialog onKeep={() => setAsking(false)} onDiscard={close} />}
    </>
  );
}

interface OpeningProps<Data> {
  query: UseQueryResult<Data>;
  onClose?: () => void;
  children: (data: Data) => ReactNode;
}

/** Shows a dialog once what it needs has been read, or else why that failed. */
export function Opening<Data>({ query: { data, error, refetch }, onClose, children }: OpeningProps<Data>) {
  const { close } = useDialog();
  if (data) return children(data);
  return (
    error && (
      <Modal opened onClose={onClose ?? close} returnFocus={false} className="wrap">
        <Failure error={error} retry={refetch} />
      </Modal>
    )
  );
}

/** Reads what a dialog edits as the dialog opens: a row of a list may be stale, and has no ETag. */
export function Editing<Value>({ route, ...opening }: { route: string } & Omit<OpeningProps<Stored<Value>>, "query">) {
  return <Opening query={useStored<Value>(route)} {...opening} />;
}

interface DeleteProps {
  what: string;
  route: string;
  /** The route that reads it, if that is another. */
  at?: string;
  onSuccess?: () => void;
  /** What follows from it. */
  children: ReactNode;
}

export function DeleteDialog({ what, route, at = route, onSuccess, children }: DeleteProps) {
  return (
    <Editing key={at} route={at}>
      {(stored) => (
        <FormDialog
          danger
          title={t("Delete {{what}}?", { what })}
          verb={t("Delete")}
          stored={stored}
          submit={({ remove }) => remove(route)}
          done={t("Deleted {{what}}.", { what })}
          onSuccess={onSuccess}
        >
          <Text size="sm">{children}</Text>
        </FormDialog>
      )}
    </Editing>
  );
}
