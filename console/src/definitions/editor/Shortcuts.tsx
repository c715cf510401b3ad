import { ActionIcon, Kbd, Popover, Table } from "@mantine/core";
import { IconKeyboard } from "@tabler/icons-react";
import { t } from "../text";

const shortcuts = [
  ["← ↑ ↓ →", t("Select a task")],
  ["Enter", t("Edit it; Esc comes back")],
  ["A", t("Add a task")],
  ["M", t("Move it anywhere")],
  ["Alt ↑ ↓", t("Move it up or down")],
  ["D", t("Duplicate it")],
  ["Del", t("Delete it")],
  ["Ctrl Z", t("Undo; with Shift, redo")],
  ["Ctrl S", t("Save")],
] as const;

export function Shortcuts() {
  return (
    <Popover position="bottom-end" shadow="md">
      <Popover.Target>
        <ActionIcon variant="subtle" color="gray" aria-label={t("Keyboard shortcuts")} title={t("Keyboard shortcuts")}>
          <IconKeyboard size={18} stroke={1.7} />
        </ActionIcon>
      </Popover.Target>
      <Popover.Dropdown p="xs">
        <Table withRowBorders={false} verticalSpacing={3} fz="sm">
          <Table.Tbody>
            {shortcuts.map(([keys, effect]) => (
              <Table.Tr key={keys}>
                <Table.Td>
                  {keys.split(" ").map((key) => (
                    <Kbd key={key} size="xs" mr={3}>
                      {key}
                    </Kbd>
                  ))}
                </Table.Td>
                <Table.Td>{effect}</Table.Td>
              </Table.Tr>
            ))}
          </Table.Tbody>
        </Table>
      </Popover.Dropdown>
    </Popover>
  );
}
