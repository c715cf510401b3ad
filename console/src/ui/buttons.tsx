import { ActionIcon, Menu, Tooltip } from "@mantine/core";
import { type Icon, IconDots, IconPlayerPause, IconPlayerPlay } from "@tabler/icons-react";
import type { ComponentProps, ReactNode } from "react";
import { api, useAction } from "../api";
import { Act } from "./role";
import { t } from "./text";

export function MoreMenu({ label, size, children }: { label: string; size?: string; children: ReactNode }) {
  return (
    <Menu position="bottom-end" shadow="md" width={210}>
      <Menu.Target>
        <ActionIcon variant="default" size={size ?? "input-xs"} aria-label={label}>
          <IconDots size={16} />
        </ActionIcon>
      </Menu.Target>
      <Menu.Dropdown>{children}</Menu.Dropdown>
    </Menu>
  );
}

interface CommandProps {
  label: string;
  icon: Icon;
  onClick: () => void;
  disabled?: boolean;
}

/** An icon that says its name on hover and focus. */
export function Command({ label, icon: Glyph, ...button }: CommandProps) {
  return (
    <Tooltip label={label}>
      <ActionIcon variant="subtle" color="gray" className="command" aria-label={label} {...button}>
        <Glyph size={17} stroke={1.7} />
      </ActionIcon>
    </Tooltip>
  );
}

interface PauseProps extends Partial<ComponentProps<typeof Act>> {
  /** The route that has /pause and /resume below it. */
  route: string;
  paused?: boolean;
  /** Tells the buttons of a list apart. */
  name?: string;
  done?: string;
}

export function PauseButton({ route, paused, name, done, ...button }: PauseProps) {
  const verb = paused ? t("Resume") : t("Pause");
  const toggle = useAction(() => api.put(`${route}/${paused ? "resume" : "pause"}`), { done });
  return (
    <Act
      miw={96}
      icon={paused ? IconPlayerPlay : IconPlayerPause}
      aria-label={name && `${verb} ${name}`}
      onClick={toggle.mutate}
      {...button}
    >
      {verb}
    </Act>
  );
}
