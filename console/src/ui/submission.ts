import { useRef, useState } from "react";
import {
  ApiError,
  exchange,
  isResultOf,
  parseJson,
  readStored,
  type Stored,
  unchangedSince,
  useOnce,
  type ValidationError,
} from "../api";
import { t } from "./text";

/** What a form's `submit` is given. A body that is a string is sent as it is. */
export interface Submission<Value = unknown> {
  /** An idempotency key or message id. It is the same for the same content, until a reply comes. */
  key: string;
  /** What is edited, as last read. Members that the form does not show are taken from it. */
  base?: Value;
  /** False for something new, and for something that was deleted meanwhile. */
  exists: boolean;
  /** Asks a review route, and stops the submission at its errors, or at warnings that the user has not yet seen. */
  review(route: string, body: unknown): Promise<void>;
  /** Writes unless someone else has. For something new, `at` is the route that will read it. */
  save(method: "POST" | "PUT", route: string, body: unknown, at?: string): Promise<void>;
  /** Deletes what is edited, unless someone else has changed it. */
  remove(route: string): Promise<void>;
}

/** Stops a submission until the user has seen some warnings. */
export class Doubts extends Error {
  constructor(readonly warnings: ValidationError[]) {
    super(warnings.map(({ message }) => message).join("; "));
  }
}

/** Stops a submission because what it edits has changed, or without `now` is gone. */
export class Conflict extends Error {
  constructor(
    readonly opened: Stored,
    readonly now?: Stored,
    readonly deleting = false,
  ) {
    super(
      now ? t("Someone else has changed this since you opened it.") : t("Someone else has deleted this since you opened it."),
    );
  }
}

export class NameInUse extends ApiError {
  constructor() {
    super(412, "", [{ path: "name", message: t("This name is in use.") }]);
  }
}

const textOf = (body: unknown) => (typeof body === "string" ? body : JSON.stringify(body));
const hasStatus = (error: unknown, ...statuses: number[]) => error instanceof ApiError && statuses.includes(error.status);

/** Holds what must last from one try of a form to the next. */
export function useSubmission<Value>(stored?: Stored<Value>) {
  const once = useOnce();
  const [unanswered] = useState(() => new Set<string>());
  const shownWarnings = useRef("");
  /** Moves on when the user has been shown a conflict, so that the next try goes through. */
  const base = useRef(stored);

  async function review(route: string, body: unknown) {
    const { errors, warnings } = JSON.parse((await exchange("POST", route, textOf(body))).text);
    if (errors?.length) throw new ApiError(400, "", errors);
    const found = JSON.stringify(warnings);
    if (!warnings?.length || shownWarnings.current === found) return;
    shownWarnings.current = found;
    throw new Doubts(warnings);
  }

  /** A write whose reply was lost may have landed, and is then what the next try conflicts with. */
  function isOwn(now: Stored, text: string) {
    if (!unanswered.has(text)) return false;
    if (typeof now.value !== "object") return now.value === text;
    return isResultOf(now.value, [parseJson(text)].flat()[0], base.current?.value);
  }

  const reread = (at: string) =>
    readStored<Value>(at).catch((fault) => (hasStatus(fault, 404) ? undefined : Promise.reject(fault)));

  async function remove(route: string) {
    try {
      await exchange("DELETE", route, undefined, { headers: base.current?.etag ? unchangedSince(base.current) : {} });
    } catch (error) {
      if (!stored || !hasStatus(error, 412)) throw error;
      const now = await reread(stored.route);
      if (!now?.etag) return; // it is gone already
      base.current = now;
      throw new Conflict(stored, now, true);
    }
  }

  async function save(method: string, route: string, body: unknown, at = stored?.route) {
    const text = textOf(body);
    try {
      await exchange(method, route, text, { headers: unchangedSince(base.current) });
    } catch (error) {
      if (hasStatus(error, 0, 502, 503, 504)) unanswered.add(text);
      if (!hasStatus(error, 412)) throw error;
      const now = at ? await reread(at) : undefined;
      if (now && isOwn(now, text)) return;
      if (!stored) throw new NameInUse();
      base.current = now?.etag ? now : undefined;
      throw new Conflict(stored, base.current);
    }
  }

  return {
    begin: (content: string): Submission<Value> => ({
      key: once.keyOf(content),
      base: (base.current ?? stored)?.value,
      exists: base.current !== undefined,
      review,
      save,
      remove,
    }),
    end: once.forget,
  };
}
