import "./conversation.css";
import { Anchor, Button, Group, Select, Text } from "@mantine/core";
import { useVirtualizer } from "@tanstack/react-virtual";
import { memo, useRef, useState } from "react";
import { formatJson, path, type Schema, useApi } from "../api";
import { useUrlState } from "../ui/filters";
import { formatCount } from "../ui/format";
import { Status } from "../ui/Status";
import { Loaded } from "../ui/states";
import { useRunPart } from "./live";
import type { Attempt, Outline } from "./outline";
import { TokenCount } from "./TokenCount";
import { t, tn } from "./text";

type Message = Schema["ConversationMessage"];

export const converses = ({ taskType }: Attempt) => taskType === "LLM_CHAT_COMPLETE" || taskType === "LLM_TEXT_COMPLETE";

/** The newest attempt of each step that asks a model. */
export const chatsOf = (run: Outline) => run.steps.map(({ newest }) => newest).filter(converses);

const roles: Record<string, string> = { system: t("Instructions"), user: t("User"), assistant: t("Model"), tool: t("Tool") };

const SHOWN_AT_FIRST = 1500;

/** Whatever a model or a tool has written is only ever shown as plain text. */
function Words({ text, mono }: { text: string; mono?: boolean }) {
  const [whole, setWhole] = useState(false);
  if (!text) return null;
  const cut = !whole && text.length > SHOWN_AT_FIRST;
  return (
    <div className={mono ? "words mono" : "words"} dir="auto">
      {cut ? `${text.slice(0, SHOWN_AT_FIRST)}… ` : text}
      {cut && (
        <Anchor component="button" size="xs" onClick={() => setWhole(true)}>
          {t("Show all {{size}} characters", { size: formatCount(text.length) })}
        </Anchor>
      )}
    </div>
  );
}

/** Reads the task that a reply came from, so only those in sight cost a request. */
function TurnTokens({ taskId }: { taskId: string }) {
  const task = useApi<Schema["Task"]>(path`/tasks/${taskId}`, undefined, { staleTime: Number.POSITIVE_INFINITY });
  const { promptTokens, completionTokens, tokenUsed } = task.data?.outputData ?? {};
  const usage = {
    promptTokens: Number(promptTokens),
    completionTokens: Number(completionTokens),
    totalTokens: Number(tokenUsed),
  };
  return usage.totalTokens > 0 && <TokenCount usage={usage} />;
}

const Bubble = memo(function Bubble({ message }: { message: Message }) {
  const { role, text, name, failed, taskId, media = [], toolCalls = [] } = message;
  return (
    <article className="message" data-role={role} data-failed={failed || undefined}>
      <header>
        <b>{roles[role] ?? role}</b>
        {name && <bdi className="mono clip">{name}</bdi>}
        {failed && <Status value="FAILED" />}
        <span className="dim">{role === "assistant" && taskId && <TurnTokens taskId={taskId} />}</span>
      </header>
      <Words text={text} mono={role === "tool"} />
      {media.map((entry, index) => (
        <div key={index} className="mono clip">
          {entry}
        </div>
      ))}
      {toolCalls.map((call, index) => (
        <div key={index} className="tool-call">
          {t("Calls")} <bdi className="mono">{call.name}</bdi>
          <Words text={formatJson(call.arguments)} mono />
        </div>
      ))}
    </article>
  );
});

/** Draws only the messages in sight. */
function Messages({ messages }: { messages: Message[] }) {
  const scroller = useRef<HTMLDivElement>(null);
  const list = useVirtualizer({
    count: messages.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => 100,
    overscan: 4,
  });
  const rows = list.getVirtualItems();
  const last = messages.length - 1;
  return (
    <>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keys must be able to scroll it */}
      <div ref={scroller} className="messages" role="log" aria-live="off" aria-label={t("Conversation")} tabIndex={0}>
        <ol style={{ height: list.getTotalSize() }}>
          {rows.map(({ index, start }) => (
            <li key={index} ref={list.measureElement} data-index={index} style={{ top: start }}>
              <Bubble message={messages[index] as Message} />
            </li>
          ))}
        </ol>
      </div>
      {rows.length > 0 && rows.at(-1)?.index !== last && (
        <Button className="to-latest" variant="default" size="xs" onClick={() => list.scrollToIndex(last, { align: "end" })}>
          {t("Go to the latest")}
        </Button>
      )}
    </>
  );
}

/** Shows one task's conversation: that of the attempt which the address names, or else a step's newest. */
export function Conversation({ run }: { run: Outline }) {
  const url = useUrlState();
  const chats = chatsOf(run);
  const chat = chats.find(({ ref }) => ref === url.get("chat")) ?? chats.at(-1);
  const pinned = url.get("chatTask");
  const query = useRunPart<Schema["Conversation"]>(path`/tasks/${pinned || (chat?.taskId ?? "")}/conversation`);
  return (
    <div className="conversation">
      <Group gap="sm" px="md" py="xs" mih={50}>
        {chats.length > (pinned ? 0 : 1) && (
          <Select
            size="xs"
            aria-label={t("Task")}
            placeholder={t("One attempt")}
            data={chats.map(({ ref }) => ref)}
            value={pinned ? null : chat?.ref}
            onChange={(ref) => url.set({ chat: ref, chatTask: null })}
          />
        )}
        {query.data && (
          <Text size="sm" c="dimmed" className="clip" flex={1}>
            {query.data.llmProvider} · {query.data.model}
            {query.data.condensed &&
              ` · ${tn(query.data.condensed, "a summary stands for {{count}} turn", "a summary stands for {{count}} turns")}`}
          </Text>
        )}
      </Group>
      <Loaded query={query}>
        {({ messages, reply }) => <Messages key={pinned || chat?.ref} messages={reply ? [...messages, reply] : messages} />}
      </Loaded>
    </div>
  );
}
