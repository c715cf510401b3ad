import { Anchor, type AnchorProps, Badge } from "@mantine/core";
import type { ReactNode } from "react";
import { Link } from "react-router";
import { addressIn, path, type Query, queryString } from "../api";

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

/** `namespace` is given for a run in another one, whose pages the reader may not be allowed to open. */
export function RunLink({ id, name, namespace }: { id: string; name?: string; namespace?: string }) {
  if (namespace)
    return (
      <Anchor href={addressIn(namespace, runPath(id))} title={id} inherit>
        {namespace}/<span className="mono">{shortId(id)}</span>
      </Anchor>
    );
  return (
    <To to={runPath(id)} title={id}>
      {name && <bdi>{name} </bdi>}
      <span className="mono">{shortId(id)}</span>
    </To>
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
