/** A path that can stand in `${}`. */
export interface Reference {
  path: string;
  about: string;
}

/** The step of a path that reads a key. */
export const member = (key: string) => (/^[\p{L}\p{N}_-]+$/u.test(key) ? `.${key}` : `['${key}']`);

/** The `${` that is still open at the end of a text: where its path starts, and what has been typed of it. */
export function openReference(before: string): { from: number; typed: string } | undefined {
  const typed = /(?<!\$)\$\{([^${}"\n]*)$/.exec(before)?.[1];
  return typed === undefined ? undefined : { from: before.length - typed.length, typed };
}
