import { Alert, Button, Group, Skeleton, Stack, Text, ThemeIcon } from "@mantine/core";
import { type Icon, IconAlertTriangle, IconInbox, IconSearchOff } from "@tabler/icons-react";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { ApiError, faultsOf, sentenceOf } from "../api";
import { t } from "./text";

interface EmptyProps {
  icon?: Icon;
  color?: string;
  title: string;
  children?: ReactNode;
  action?: ReactNode;
}

export function Empty({ icon: Glyph = IconInbox, color = "gray", title, children, action }: EmptyProps) {
  return (
    <Stack align="center" gap={6} py={44} px="md" ta="center">
      <ThemeIcon size={44} radius="xl" variant="light" color={color} mb={4}>
        <Glyph size={22} stroke={1.6} />
      </ThemeIcon>
      <Text fw={600}>{title}</Text>
      <Text c="dimmed" size="sm" maw={460} component="div" className="wrap">
        {children}
      </Text>
      {action && <Group mt="xs">{action}</Group>}
    </Stack>
  );
}

export function Loading() {
  return (
    <Stack gap="sm" p="md" role="status" aria-label={t("Loading")} className="late">
      {["45%", "90%", "75%", "82%"].map((width) => (
        <Skeleton key={width} h={14} w={width} />
      ))}
    </Stack>
  );
}

export const isNotFound = (error: unknown) => error instanceof ApiError && error.status === 404;

/** Stands in for what could not be read. */
export function Failure({ error, retry }: { error: Error; retry?: () => void }) {
  if (isNotFound(error)) {
    return (
      <Empty icon={IconSearchOff} title={t("Not found")}>
        {error.message}
      </Empty>
    );
  }
  const again = retry && (
    <Button variant="default" onClick={() => retry()}>
      {t("Try again")}
    </Button>
  );
  return (
    <Empty icon={IconAlertTriangle} color="red" title={t("This could not be loaded")} action={again}>
      {error.message}
    </Empty>
  );
}

/** Says why a form was refused, with each fault's place. */
export function Refusal({ error }: { error: Error | null }) {
  if (!error) return null;
  return (
    <Alert color="red" icon={<IconAlertTriangle size={18} />} className="wrap">
      {[...new Set(faultsOf(error).map(sentenceOf))].map((sentence) => (
        <div key={sentence}>{sentence}</div>
      ))}
    </Alert>
  );
}

/** Shows a read's data, or that it is loading or has failed. Data stays up while a refresh fails, unless it has been removed. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (data: T) => ReactNode }) {
  if (query.data !== undefined && !isNotFound(query.error)) return children(query.data);
  return query.error ? <Failure error={query.error} retry={query.refetch} /> : <Loading />;
}
