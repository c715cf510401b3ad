import { Button, Group, Modal, Stack, Text } from "@mantine/core";
import { createContext, type FormEvent, type ReactNode, use, useRef, useState } from "react";
import { useLocation } from "react-router";
import { api, useAction } from "../api";
import { Refusal } from "./states";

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
    </DialogContext>
  );
}

interface FormProps<Result> {
  title: string;
  /** The label of the button that submits. */
  verb: string;
  danger?: boolean;
  size?: string;
  /** What it throws is shown in the dialog, which keeps what was typed. */
  submit: () => Promise<Result>;
  done?: string | ((result: Result) => string);
  onSuccess?: (result: Result) => void;
  /** Keeps the dialog open, to show this under the form. */
  outcome?: (result: Result) => ReactNode;
  children: ReactNode;
}

export function FormDialog<Result>({ title, verb, danger, size, submit, done, onSuccess, outcome, children }: FormProps<Result>) {
  const { close } = useDialog();
  const action = useAction(async () => submit(), {
    done,
    inlineError: true,
    onSuccess: (result) => {
      if (!outcome) close();
      onSuccess?.(result);
    },
  });
  const onSubmit = (event: FormEvent) => {
    event.preventDefault();
    action.mutate();
  };
  return (
    <Modal opened onClose={close} title={title} size={size} closeOnClickOutside={false} returnFocus={false} className="wrap">
      <form onSubmit={onSubmit}>
        <Stack gap="sm">
          {children}
          <Refusal error={action.error} />
          {action.isSuccess && outcome?.(action.data)}
          <Group justify="flex-end" gap="xs" mt="xs">
            <Button variant="default" onClick={close}>
              {action.isSuccess ? "Done" : "Cancel"}
            </Button>
            <Button type="submit" color={danger ? "red" : undefined} loading={action.isPending}>
              {verb}
            </Button>
          </Group>
        </Stack>
      </form>
    </Modal>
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
      title={`Delete ${what}?`}
      verb="Delete"
      submit={() => api.delete(route)}
      done={`Deleted ${what}.`}
      onSuccess={onSuccess}
    >
      <Text size="sm">{children}</Text>
    </FormDialog>
  );
}
