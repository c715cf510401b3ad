import { ActionIcon, Combobox, Textarea, type TextareaProps, useCombobox } from "@mantine/core";
import { IconCodePlus } from "@tabler/icons-react";
import { createContext, use, useEffect, useRef, useState } from "react";
import { flushSync } from "react-dom";
import { matcher } from "../ui/search";
import { openReference, type Reference } from "./reference";
import { t } from "./text";

/** What `${` offers in the inputs below it. */
export const References = createContext<Reference[]>([]);

const MOST_OFFERED = 50;

interface Props extends Omit<TextareaProps, "value" | "onChange"> {
  value: string;
  onChange: (text: string) => void;
}

/** A text input that completes `${}` references. */
export function ExpressionInput({ value, onChange, ...textarea }: Props) {
  const references = use(References);
  const input = useRef<HTMLTextAreaElement>(null);
  /** Where the caret was after the last key that changed the text. */
  const [caret, setCaret] = useState<number>();
  const open = caret === undefined ? undefined : openReference(value.slice(0, caret));
  const matches = matcher(open?.typed ?? "");
  const offers = open ? references.filter(({ path }) => matches(path)).slice(0, MOST_OFFERED) : [];
  const combobox = useCombobox({ opened: offers.length > 0, onDropdownClose: () => setCaret(undefined) });

  const { selectFirstOption } = combobox;
  const typed = open?.typed;
  useEffect(() => {
    if (typed !== undefined) selectFirstOption();
  }, [typed, selectFirstOption]);

  function write(from: number, to: number, text: string, keepOffering: boolean) {
    const end = from + text.length;
    flushSync(() => {
      onChange(value.slice(0, from) + text + value.slice(to));
      setCaret(keepOffering ? end : undefined);
    });
    input.current?.focus();
    input.current?.setSelectionRange(end, end);
  }

  function complete(path: string) {
    if (!open || caret === undefined) return;
    const rest = /^[^\s${}]*\}/.exec(value.slice(caret))?.[0] ?? "";
    write(open.from, caret + rest.length, `${path}}`, false);
  }

  function begin() {
    const focused = document.activeElement === input.current ? input.current : null;
    write(focused?.selectionStart ?? value.length, focused?.selectionEnd ?? value.length, "${", true);
  }

  const beginButton = references.length > 0 && (
    <ActionIcon
      size="sm"
      variant="subtle"
      color="gray"
      tabIndex={-1}
      title={t("Insert a reference")}
      onMouseDown={(event) => event.preventDefault()}
      onClick={begin}
    >
      <IconCodePlus size={14} />
    </ActionIcon>
  );

  return (
    <Combobox
      store={combobox}
      onOptionSubmit={complete}
      size="xs"
      width={340}
      position="bottom-end"
      shadow="md"
      keepMounted={false}
    >
      <Combobox.Target withKeyboardNavigation={offers.length > 0}>
        <Textarea
          ref={input}
          size="xs"
          autosize
          maxRows={14}
          spellCheck={false}
          rightSection={beginButton}
          classNames={{ input: value.includes("${") ? "mono-input" : undefined }}
          {...textarea}
          value={value}
          onChange={({ currentTarget }) => {
            onChange(currentTarget.value);
            setCaret(currentTarget.selectionStart);
          }}
          onClick={() => setCaret(undefined)}
          onBlur={() => setCaret(undefined)}
        />
      </Combobox.Target>
      <Combobox.Dropdown>
        <Combobox.Options mah={240} style={{ overflowY: "auto" }} aria-label={t("References")}>
          {offers.map(({ path, about }) => (
            <Combobox.Option key={path} value={path} className="reference">
              <span className="mono clip">{path}</span>
              <small>{about}</small>
            </Combobox.Option>
          ))}
        </Combobox.Options>
      </Combobox.Dropdown>
    </Combobox>
  );
}
