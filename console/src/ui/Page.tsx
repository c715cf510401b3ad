import { Anchor, Box, Breadcrumbs, Group, Stack, Text, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { DEFAULT_NAMESPACE, namespace } from "../api";

interface HeaderProps {
  title: string;
  /** Shown beside the title, such as a status. */
  badge?: ReactNode;
  description?: ReactNode;
  /** The pages above this one. */
  crumbs?: { label: string; to: string }[];
  actions?: ReactNode;
}

function PageHeader({ title, badge, description, crumbs, actions }: HeaderProps) {
  useDocumentTitle([title, ...(namespace === DEFAULT_NAMESPACE ? [] : [namespace]), "Attacca"].join(" · "));
  return (
    <Stack gap={2} component="header">
      <Group justify="space-between" align="flex-end" gap="sm">
        <Stack gap={0} miw={0} flex="1 1 240px">
          {crumbs && (
            <Breadcrumbs separatorMargin={6} fz="sm">
              {crumbs.map(({ label, to }) => (
                <Anchor key={to} component={Link} to={to} c="dimmed" fz="sm">
                  {label}
                </Anchor>
              ))}
            </Breadcrumbs>
          )}
          <Group gap="sm" wrap="nowrap" mih={36}>
            <Title order={1} className="clip">
              {title}
            </Title>
            {badge}
          </Group>
        </Stack>
        {actions && <Group gap="xs">{actions}</Group>}
      </Group>
      {description && (
        <Text c="dimmed" size="sm" component="div" className="wrap">
          {description}
        </Text>
      )}
    </Stack>
  );
}

/** A screen's frame. With `fill` it is as tall as the window, for a child with `flex={1} mih={0}` to take what is left. */
export function Page({ fill, children, ...header }: HeaderProps & { fill?: boolean; children: ReactNode }) {
  return (
    <Stack className="page" data-fill={fill} gap="md">
      <PageHeader {...header} />
      {children}
    </Stack>
  );
}

/** A bordered surface, with a heading if it has a title. */
export function Panel({ title, actions, children }: { title?: string; actions?: ReactNode; children: ReactNode }) {
  return (
    <Box component="section" className="panel" aria-label={title}>
      {title && (
        <Group justify="space-between" className="panel-head" gap="xs">
          <Title order={2}>{title}</Title>
          {actions}
        </Group>
      )}
      {children}
    </Box>
  );
}
