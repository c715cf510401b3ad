import { Alert, List, Text } from "@mantine/core";
import { IconAlertTriangle } from "@tabler/icons-react";
import { differences, placeOf, sentenceOf, type ValidationError } from "../api";
import { Refusal } from "./states";
import { Conflict, Doubts } from "./submission";
import { t, tn } from "./text";

const MOST_LISTED = 12;
const icon = <IconAlertTriangle size={18} />;
const shown = (value: unknown) => (value === undefined ? "–" : JSON.stringify(value).replace(/^(.{80}).+/su, "$1…"));

export function Warnings({ warnings }: { warnings: ValidationError[] }) {
  if (warnings.length === 0) return null;
  return (
    <Alert color="yellow" icon={icon} title={t("This may not do what you mean")} className="wrap">
      <List size="sm">
        {warnings.map((warning) => (
          <List.Item key={warning.path + warning.message}>{sentenceOf(warning)}</List.Item>
        ))}
      </List>
    </Alert>
  );
}

function Changes({ conflict: { message, opened, now, deleting } }: { conflict: Conflict }) {
  const changes = now ? differences(opened.value, now.value) : [];
  return (
    <Alert color="orange" icon={icon} title={message} className="wrap">
      <List size="sm">
        {changes.slice(0, MOST_LISTED).map(({ path, before, after }) => (
          <List.Item key={path}>
            <b>{placeOf(path)}</b> {shown(before)} → {shown(after)}
          </List.Item>
        ))}
      </List>
      <Text size="sm" mt={4}>
        {changes.length > MOST_LISTED && tn(changes.length - MOST_LISTED, "And {{count}} more. ", "And {{count}} more. ")}
        {deleting ? t("Nothing was deleted.") : t("Nothing was saved. If you save anyway, the form is stored as it now shows.")}
      </Text>
    </Alert>
  );
}

/** Says what stopped a form from being saved. */
export function Obstacle({ error }: { error: Error | null }) {
  if (error instanceof Doubts) return <Warnings warnings={error.warnings} />;
  return error instanceof Conflict ? <Changes conflict={error} /> : <Refusal error={error} />;
}
