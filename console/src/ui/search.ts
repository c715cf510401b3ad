/** Ignores case, accents, and the difference between full-width and ordinary letters. */
const fold = (text: string) =>
  text
    .normalize("NFKD")
    .replace(/[\u0300-\u036f]/g, "")
    .toLowerCase();

/** Returns a test of whether some texts hold every word of a query between them. */
export function matcher(query: string): (...texts: (string | undefined)[]) => boolean {
  const words = fold(query).split(/\s+/);
  return (...texts) => {
    const all = fold(texts.join("\n"));
    return words.every((word) => all.includes(word));
  };
}
