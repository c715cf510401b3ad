import { Alert, Button, Group, List, Skeleton, Stack, Text, ThemeIcon } from "@mantine/core";
import { type Icon, IconAlertTriangle, IconInbox, IconSearchOff } from "@tabler/icons-react";
import type { UseQueryResult } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { ApiError } from "../api";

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
    <Stack gap="sm" p="md" role="status" aria-label="Loading" className="late">
      {["45%", "90%", "75%", "82%"].map((width) => (
        <Skeleton key={width} h={14} w={width} />
      ))}
    </Stack>
  );
}

/** Stands in for what could not be read. */
export function Failure({ error, retry }: { error: Error; retry?: () => void }) {
  if (error instanceof ApiError && error.status === 404) {
    return (
      <Empty icon={IconSearchOff} title="Not found">
        {error.message}
      </Empty>
    );
  }
  const again = retry && (
    <Button variant="default" onClick={() => retry()}>
      Try again
    </Button>
  );
  return (
    <Empty icon={IconAlertTriangle} color="red" title="This could not be loaded" action={again}>
      {error.message}
    </Empty>
  );
}

/** Says why a form was refused, with each fault's place. */
export function Refusal({ error }: { error: Error | null }) {
  if (!error) return null;
  const faults = error instanceof ApiError ? error.validationErrors : [];
  return (
    <Alert color="red" icon={<IconAlertTriangle size={18} />} className="wrap">
      {faults.length === 0 ? (
        error.message
      ) : (
        <List size="sm">
          {faults.map(({ path, message }) => (
            <List.Item key={path + message}>
              <b>{path}</b> {message}
            </List.Item>
          ))}
        </List>
      )}
    </Alert>
  );
}

/** Shows a read's data, or that it is loading or has failed. Data stays up while a refresh fails. */
export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (data: T) => ReactNode }) {
  if (query.data !== undefined) return children(query.data);
  return query.error ? <Failure error={query.error} retry={query.refetch} /> : <Loading />;
}
