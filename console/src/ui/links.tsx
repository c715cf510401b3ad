import { ActionIcon, Anchor, type AnchorProps, Badge, CopyButton, Group } from "@mantine/core";
import { IconCheck, IconCopy } from "@tabler/icons-react";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { path, type Query, queryString } from "../api";

export const runPath = (id: string, query?: Query) => path`/runs/${id}` + queryString(query);
export const runsPath = (query: Query) => `/runs${queryString(query)}`;
export const messagePath = (messageId: string) => `/events${queryString({ messageId })}`;

export function To({ to, children, ...anchor }: { to: string; children: ReactNode; title?: string } & AnchorProps) {
  return (
    <Anchor component={Link} to={to} inherit {...anchor}>
      {children}
    </Anchor>
  );
}

/** Ids start with the time, so it is their ends that differ. */
export const shortId = (id: string) => id.slice(-8);

export function RunLink({ id, name }: { id: string; name?: string }) {
  return (
    <To to={runPath(id)} title={id}>
      {name && <bdi>{name} </bdi>}
      <span className="mono">{shortId(id)}</span>
    </To>
  );
}

export function Copyable({ text, what }: { text: string; what: string }) {
  return (
    <Group gap={2} wrap="nowrap" component="span" display="inline-flex" maw="100%">
      <span className="mono clip">{text}</span>
      <CopyButton value={text}>
        {({ copied, copy }) => (
          <ActionIcon size="sm" variant="subtle" color={copied ? "teal" : "gray"} aria-label={`Copy the ${what}`} onClick={copy}>
            {copied ? <IconCheck size={13} /> : <IconCopy size={13} />}
          </ActionIcon>
        )}
      </CopyButton>
    </Group>
  );
}

/** Each label leads to the runs that have it. */
export function Labels({ labels = {} }: { labels?: Record<string, string> }) {
  return Object.entries(labels).map(([key, value]) => (
    <Badge key={key} component={Link} to={runsPath({ label: `${key}=${value}` })} color="gray" className="label" mr={4}>
      <span className="dim">{key}</span> {value}
    </Badge>
  ));
}

/** Names and values in two columns. Those without a value are left out. */
export function Facts({ items }: { items: Record<string, ReactNode> }) {
  return (
    <dl className="facts">
      {Object.entries(items).map(
        ([name, value]) =>
          Boolean(value) && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
