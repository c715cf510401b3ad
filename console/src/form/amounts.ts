/** Reads digits alone. Anything else, such as 86,400 or 1.5, is undefined. */
export function parseWhole(text: string): number | undefined {
  const digits = text.normalize("NFKC");
  return /^-?\d+$/.test(digits) && Number.isSafeInteger(Number(digits)) ? Number(digits) : undefined;
}

const units: [names: RegExp, seconds: number][] = [
  [/^(s|secs?|seconds?|秒)$/, 1],
  [/^(m|mins?|minutes?|分钟?)$/, 60],
  [/^(h|hrs?|hours?|小时)$/, 3600],
  [/^(d|days?|天)$/, 86_400],
];

/** Reads 90, 5m or 1h 30m as whole seconds. */
export function parseSeconds(text: string): number | undefined {
  const bare = parseWhole(text);
  if (bare !== undefined) return bare;
  const written = text.normalize("NFKC").toLowerCase();
  // Three decimals could be thousands, as in 1.000s.
  const parts = [...written.matchAll(/\s*(\d+(?:\.\d\d?)?)\s*(\p{L}+)/guy)];
  if (written === "" || parts.map(([part]) => part).join("") !== written) return undefined;
  const hundredths = parts.map(
    ([, amount, unit = ""]) => Math.round(Number(amount) * 100) * (units.find(([names]) => names.test(unit))?.[1] ?? Number.NaN),
  );
  const seconds = hundredths.reduce((sum, part) => sum + part) / 100;
  return Number.isSafeInteger(seconds) ? seconds : undefined;
}
