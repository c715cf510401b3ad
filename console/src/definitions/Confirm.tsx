import { Button, Group, Modal, Text } from "@mantine/core";
import type { ReactNode } from "react";

interface Props {
  title: string;
  action: string;
  cancel?: string;
  busy?: boolean;
  onConfirm: () => void;
  onClose: () => void;
  children: ReactNode;
}

/** Asks before something is destroyed. */
export function Confirm({ title, action, cancel = "Cancel", busy, onConfirm, onClose, children }: Props) {
  return (
    <Modal opened onClose={onClose} title={title} className="wrap">
      <Text size="sm">{children}</Text>
      <Group justify="flex-end" gap="xs" mt="lg">
        <Button variant="default" data-autofocus onClick={onClose}>
          {cancel}
        </Button>
        <Button color="red" loading={busy} onClick={() => onConfirm()}>
          {action}
        </Button>
      </Group>
    </Modal>
  );
}
