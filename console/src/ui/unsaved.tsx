import { Button, Group, Modal, Text } from "@mantine/core";
import { useWindowEvent } from "@mantine/hooks";
import { useEffect, useRef } from "react";
import { type Location, useBlocker } from "react-router";
import { t } from "./text";

/** Tells whether going to a location, or without one leaving the console, would lose work. */
type Guard = (next?: Location) => boolean;

const guards = new Set<Guard>();

export const wouldLoseWork: Guard = (next) => [...guards].some((guard) => guard(next));

/** Has the console ask before work is lost to a link, the back button, a reload or a revoked key. */
export function useUnsaved(guard: Guard) {
  const latest = useRef(guard);
  latest.current = guard;
  useEffect(() => {
    const registered: Guard = (next) => latest.current(next);
    guards.add(registered);
    return () => void guards.delete(registered);
  }, []);
}

export function DiscardDialog({ onKeep, onDiscard }: { onKeep: () => void; onDiscard: () => void }) {
  return (
    <Modal opened onClose={onKeep} title={t("Leave without saving?")} zIndex={310} centered>
      <Text size="sm">{t("Your changes will be lost.")}</Text>
      <Group justify="flex-end" gap="xs" mt="lg">
        <Button variant="default" data-autofocus onClick={onKeep}>
          {t("Keep editing")}
        </Button>
        <Button color="red" onClick={onDiscard}>
          {t("Discard changes")}
        </Button>
      </Group>
    </Modal>
  );
}

/** The router takes one blocker, so this one serves all guards. */
export function LeaveGuard() {
  const blocker = useBlocker(({ nextLocation }) => wouldLoseWork(nextLocation));
  useWindowEvent("beforeunload", (event) => wouldLoseWork() && event.preventDefault());
  return blocker.state === "blocked" && <DiscardDialog onKeep={blocker.reset} onDiscard={blocker.proceed} />;
}
