import { ActionIcon, Kbd, Popover, Table } from "@mantine/core";
import { IconKeyboard } from "@tabler/icons-react";

const shortcuts = [
  ["← ↑ ↓ →", "Select a task"],
  ["Enter", "Edit it; Esc comes back"],
  ["A", "Add a task"],
  ["M", "Move it anywhere"],
  ["Alt ↑ ↓", "Move it up or down"],
  ["D", "Duplicate it"],
  ["Delete", "Delete it"],
  ["Ctrl Z", "Undo; with Shift, redo"],
  ["Ctrl S", "Save"],
] as const;

export function Shortcuts() {
  return (
    <Popover position="bottom-end" shadow="md">
      <Popover.Target>
        <ActionIcon variant="subtle" color="gray" aria-label="Keyboard shortcuts" title="Keyboard shortcuts">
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
