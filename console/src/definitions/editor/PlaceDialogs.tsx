import { Modal, Select, Stack } from "@mantine/core";
import { useState } from "react";
import type { Slot } from "../../graph/drawing";
import { accepts } from "../document/edits";
import { t } from "../text";
import { Palette } from "./Palette";
import type { Template } from "./templates";

interface PlaceProps {
  slots: Slot[];
  value?: Slot;
  onChange: (slot?: Slot) => void;
}

function PlaceSelect({ slots, value, onChange }: PlaceProps) {
  return (
    <Select
      size="xs"
      label={t("Where")}
      placeholder={t("Type a task's reference")}
      searchable
      selectFirstOptionOnChange
      limit={100}
      allowDeselect={false}
      nothingFoundMessage={t("No such place")}
      data-autofocus={value ? undefined : true}
      data={slots.map(({ id, where }) => ({ value: id, label: where }))}
      value={value?.id ?? null}
      onFocus={(event) => event.currentTarget.select()}
      onChange={(id) => onChange(slots.find((slot) => slot.id === id))}
    />
  );
}

interface AddProps {
  slots: Slot[];
  initial: Slot;
  onAdd: (slot: Slot, template: Template) => void;
  onClose: () => void;
}

export function AddDialog({ slots, initial, onAdd, onClose }: AddProps) {
  const [slot, setSlot] = useState(initial);
  return (
    <Modal opened onClose={onClose} title={t("Add a task")} size={520} returnFocus={false}>
      <Stack gap="xs" h={480}>
        <PlaceSelect slots={slots} value={slot} onChange={(chosen) => setSlot(chosen ?? slot)} />
        <Palette
          label={t("Tasks to add")}
          allows={({ type }) => accepts(slot, type)}
          onPick={(template) => onAdd(slot, template)}
        />
      </Stack>
    </Modal>
  );
}

interface MoveProps {
  name: string;
  slots: Slot[];
  onMove: (slot: Slot) => void;
  onClose: () => void;
}

export function MoveDialog({ name, slots, onMove, onClose }: MoveProps) {
  return (
    <Modal opened onClose={onClose} title={t("Move {{name}}", { name })} className="wrap" returnFocus={false}>
      <PlaceSelect slots={slots} onChange={(slot) => slot && onMove(slot)} />
    </Modal>
  );
}
