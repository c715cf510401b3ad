import type { CSSProperties } from "react";
import { kindOf } from "./kinds";

/** Gives an element the `--tint` and `--ink` of one of the theme's colours. */
export function tinted(color: string) {
  return {
    "--tint": `var(--mantine-color-${color}-6)`,
    "--ink": `color-mix(in srgb, var(--mantine-color-${color}-6) 62%, var(--mantine-color-text))`,
  } as CSSProperties;
}

export function KindIcon({ type, size = 34 }: { type?: string; size?: number }) {
  const { icon: Icon, color } = kindOf(type);
  return (
    <span className="flow-icon" style={{ ...tinted(color), width: size, height: size }} aria-hidden>
      <Icon size={Math.round(size * 0.58)} stroke={1.7} />
    </span>
  );
}
