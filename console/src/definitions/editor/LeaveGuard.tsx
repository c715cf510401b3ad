import { Button, Group, Modal, Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useBlocker } from "react-router";

/** Asks before unsaved work is left, by a link, the back button, a reload or closing the tab. */
export function LeaveGuard({ unsaved, visit }: { unsaved: boolean; visit: string }) {
  const blocker = useBlocker(({ nextLocation }) => unsaved && nextLocation.state?.visit !== visit);
  useWindowEvent("beforeunload", (event) => unsaved && event.preventDefault());
  const stay = () => blocker.reset?.();
  return (
    <Modal opened={blocker.state === "blocked"} onClose={stay} title="Leave without saving?" transitionProps={{ duration: 0 }}>
      <Text size="sm">Your changes to this workflow will be lost.</Text>
      <Group justify="flex-end" gap="xs" mt="lg">
        <Button variant="default" data-autofocus onClick={stay}>
          Keep editing
        </Button>
        <Button color="red" onClick={() => blocker.proceed?.()}>
          Discard changes
        </Button>
      </Group>
    </Modal>
  );
}
