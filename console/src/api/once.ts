import { useRef } from "react";

// A console reached over plain HTTP has no crypto.randomUUID.
const randomKey = () => `console-${[...crypto.getRandomValues(new Uint32Array(4))].map((part) => part.toString(36)).join("")}`;

/** Gives each content one idempotency key, so that sending it again after a lost reply has no second effect. */
export function useOnce() {
  const keys = useRef(new Map<string, string>()).current;
  return {
    keyOf(content = ""): string {
      const key = keys.get(content) ?? randomKey();
      keys.set(content, key);
      return key;
    },
    /** Once a reply has come, the same content is a new request. */
    forget: () => keys.clear(),
  };
}

/** The members of a start request that make a repeat return the first run. */
export const startOnce = (key: string) => ({ idempotencyKey: key, idempotencyStrategy: "RETURN_EXISTING" });
