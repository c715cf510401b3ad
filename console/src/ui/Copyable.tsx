import { ActionIcon, Group } from "@mantine/core";
import { useTimeout } from "@mantine/hooks";
import { IconCheck, IconCopy } from "@tabler/icons-react";
import { useRef, useState } from "react";
import { t } from "./text";

export function Copyable({ text, what }: { text: string; what: string }) {
  const shown = useRef<HTMLSpanElement>(null);
  const [copied, setCopied] = useState(false);
  const forget = useTimeout(() => setCopied(false), 1000);
  // A console reached over plain HTTP has no navigator.clipboard.
  function copy() {
    if (!shown.current) return;
    getSelection()?.selectAllChildren(shown.current);
    if (!document.execCommand("copy")) return;
    getSelection()?.removeAllRanges();
    setCopied(true);
    forget.start();
  }
  return (
    <Group gap={2} wrap="nowrap" component="span" display="inline-flex" maw="100%">
      <span ref={shown} className="mono clip">
        {text}
      </span>
      <ActionIcon
        size="sm"
        variant="subtle"
        color={copied ? "teal" : "gray"}
        aria-label={t("Copy the {{what}}", { what })}
        onClick={copy}
      >
        {copied ? <IconCheck size={13} /> : <IconCopy size={13} />}
      </ActionIcon>
    </Group>
  );
}
