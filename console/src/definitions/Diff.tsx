import { json } from "@codemirror/lang-json";
import { MergeView, unifiedMergeView } from "@codemirror/merge";
import { EditorState } from "@codemirror/state";
import { EditorView, lineNumbers } from "@codemirror/view";
import { Badge, Box, Group, Stack, Text } from "@mantine/core";
import { useMediaQuery } from "@mantine/hooks";
import { useEffect, useMemo, useRef } from "react";
import { type Members, print, setIn } from "../form/json";
import { codeTheme } from "../ui/Code";
import { changesBetween, concise } from "./document/changes";
import { t } from "./text";

const colors = { added: "teal", removed: "red", changed: "yellow", moved: "blue" };
const words = { added: t("added"), removed: t("removed"), changed: t("changed"), moved: t("moved") };
const MOST_CHANGES = 30;

const textOf = (doc: Members) => print(setIn(concise(doc), ["version"], undefined), true);

interface Props {
  before: Members;
  after: Members;
  /** One column, and not two, even on a wide screen. */
  unified?: boolean;
  maxHeight?: string;
}

/** Which tasks differ between two definitions, and then the lines that do. */
export function Diff({ before, after, maxHeight, ...props }: Props) {
  const narrow = useMediaQuery("(max-width: 62em)", false, { getInitialValueInEffect: false });
  const unified = props.unified || narrow;
  const host = useRef<HTMLDivElement>(null);
  const [old, current, changes] = useMemo(
    () => [textOf(before), textOf(after), changesBetween(before, after)] as const,
    [before, after],
  );

  useEffect(() => {
    const parent = host.current;
    if (!parent) return;
    const side = (label: string) => [
      codeTheme,
      json(),
      lineNumbers(),
      EditorState.readOnly.of(true),
      EditorView.contentAttributes.of({ "aria-label": label }),
    ];
    const options = { collapseUnchanged: { margin: 3, minSize: 5 }, diffConfig: { scanLimit: 20_000, timeout: 500 } };
    const view = unified
      ? new EditorView({
          parent,
          doc: current,
          extensions: [side(t("Changes")), unifiedMergeView({ ...options, original: old, mergeControls: false })],
        })
      : new MergeView({
          ...options,
          parent,
          a: { doc: old, extensions: side(t("Before")) },
          b: { doc: current, extensions: side(t("After")) },
        });
    return () => view.destroy();
  }, [old, current, unified]);

  if (old === current) {
    return (
      <Text size="sm" c="dimmed">
        {t("There is no difference.")}
      </Text>
    );
  }
  return (
    <Stack gap="xs" mih={0}>
      {changes.length > 0 && (
        <Group gap={6} role="list" aria-label={t("Changed tasks")}>
          {changes.slice(0, MOST_CHANGES).map(({ ref, how }) => (
            <Badge key={ref} role="listitem" color={colors[how]} maw={320} miw={0}>
              <b>{ref}</b> {words[how]}
            </Badge>
          ))}
          {changes.length > MOST_CHANGES && (
            <Badge color="gray">{t("and {{others}} more", { others: changes.length - MOST_CHANGES })}</Badge>
          )}
        </Group>
      )}
      <Box ref={host} className="code diff" mah={maxHeight} />
    </Stack>
  );
}
