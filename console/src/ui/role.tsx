import { Button, type ButtonProps, Tooltip } from "@mantine/core";
import type { Icon } from "@tabler/icons-react";
import { createContext, use } from "react";
import type { Schema } from "../api";
import { t } from "./text";

export const roles = ["viewer", "worker", "operator", "admin"] as const;
export type Role = (typeof roles)[number];

export type Identity = Schema["Identity"];

export const IdentityContext = createContext<Identity>({ keysOn: true, role: "viewer" });

/** Whether the caller has a role in this namespace. It only spares a refusal: the server decides. */
export const useMay = (role: Role) => roles.indexOf(use(IdentityContext).role) >= roles.indexOf(role);

/** Whether the caller is an admin of all namespaces. A person may be one here, and only a viewer elsewhere. */
export function useAdminOfAll() {
  const { role, namespaces, roleEverywhere = role } = use(IdentityContext);
  return !namespaces && roleEverywhere === "admin";
}

/** Whether a click is the second of a double click, which could land on a button that the first has changed. */
export const isRepeat = (click: { detail: number }) => click.detail > 1;

interface ActProps extends ButtonProps {
  onClick?: () => void;
  type?: "submit";
  icon?: Icon;
  needs?: Role;
  /** Why it cannot be done now. */
  barred?: string | false;
  "aria-label"?: string;
}

/** A button that changes something. When it cannot, it stays in reach of the keyboard and says why. */
export function Act({ onClick, icon: Glyph, needs = "operator", barred, ...button }: ActProps) {
  const obstacle = useMay(needs) ? barred : t("This needs the {{role}} role.", { role: needs });
  return (
    <Tooltip label={obstacle} disabled={!obstacle} multiline maw={280}>
      <Button
        variant="default"
        leftSection={Glyph && <Glyph size={15} />}
        {...button}
        data-disabled={obstacle ? true : undefined}
        aria-disabled={Boolean(obstacle)}
        onClick={(event) => (obstacle || isRepeat(event) ? event.preventDefault() : onClick?.())}
      />
    </Tooltip>
  );
}
