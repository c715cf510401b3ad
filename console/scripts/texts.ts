// Checks that every text of the console is translated: npm run texts -- [--write] [FOLDER...]
// With --write it adds each missing text to its catalogue, with an empty translation, and drops unused ones.
import { existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { parseArgs } from "node:util";
import { parseSync } from "vite";

const LABEL = { "//": "Simplified Chinese. A model made this translation." };

/** Which argument of each function is the catalogue's key. */
const keyArguments: Record<string, number> = { t: 0, rich: 0, tn: 2 };
const shownNames = /^(aria-label|label|title|placeholder|description|help|verb|what|done|alt)$/;
const sameInAllLanguages =
  /^(Attacca|Content-Type|If-Match|If-None-Match|Arrow|JSON|HTTP|URL|UTC|Kafka|[Jj]ava[Ss]cript|Python|Enter|Escape|Del|(Ctrl|Alt)( .)*|Shift|Tab)$/;
/** Where a string is compared or names something, and is not shown. */
const unshown = /^(Import|TSLiteralType|ExportAll)/;

// biome-ignore lint/suspicious/noExplicitAny: a syntax tree has nodes of every shape
type Node = any;

const readsAsProse = (text: string) => /^\W*[A-Z][a-z]+([ .,:?!'/…-]|$)|^[A-Z]+ [a-z]|\b[a-z]+ [a-z]+ [a-z]+\b/.test(text);

function textOf(node: Node): string | undefined {
  if (node.type === "TemplateLiteral") return node.quasis.map((part: Node) => part.value.cooked).join("0");
  return typeof node.value === "string" ? node.value : undefined;
}

function isShown(node: Node, parent: Node, text: string): boolean {
  if (sameInAllLanguages.test(text.trim())) return false;
  if (node.type === "JSXText") return /[A-Za-z]{2}/.test(text);
  if (parent.type === "BinaryExpression" && parent.operator !== "+") return false;
  if (parent.type === "SwitchCase") return false;
  // The same words stand beside it, translated.
  if (parent.key === node && parent.value?.arguments?.[0]?.value === text) return false;
  if (shownNames.test((parent.name ?? parent.key)?.name ?? "") && /^[a-z]+( [a-z]+)*$/i.test(text)) return true;
  return readsAsProse(text);
}

/** Collects a file's keys, and reports the texts that no function translates. */
function scan(file: string, keys: Set<string>, report: (fault: string) => void) {
  const source = readFileSync(file, "utf8");
  const lines = source.split("\n");
  function fault(node: Node, message: string) {
    const line = source.slice(0, node.start).split("\n").length;
    if (!`${lines[line - 2]}${lines[line - 1]}`.includes("not translated:")) report(`${file}:${line}: ${message}`);
  }
  function visit(node: Node, parent: Node) {
    if (unshown.test(node.type ?? "")) return;
    const at = node.type === "CallExpression" ? keyArguments[node.callee.name] : undefined;
    if (typeof at === "number") {
      const key = node.arguments[at];
      if (key?.type === "Literal") keys.add(key.value);
      else fault(node, `${node.callee.name}() needs its text in plain quotes`);
      for (const value of node.arguments.slice(at + 1)) visit(value, node);
      return;
    }
    const text = textOf(node);
    if (text && isShown(node, parent, text)) fault(node, `"${text.trim()}" does not pass through t()`);
    // The keys of <Facts items> are shown.
    const facts = node.type === "JSXAttribute" && node.name.name === "items" ? node.value.expression?.properties : undefined;
    for (const { key, computed } of facts ?? [])
      if (key?.name && !computed) fault(key, `"${key.name}" does not pass through t()`);
    for (const child of Object.values(node).flat()) if (child && typeof child === "object") visit(child, node);
  }
  visit(parseSync(file, source).program, {});
}

const placeholders = (text: string) => [...new Set(text.match(/\{\{\w+\}\}/g))].sort().join();

function check(folder: string, write: boolean, report: (fault: string) => void) {
  const keys = new Set<string>();
  const files = readdirSync(folder, { recursive: true, encoding: "utf8" }).filter((file) => /\.tsx?$/.test(file));
  for (const file of files.sort()) scan(join(folder, file), keys, report);
  if (folder === join("src", "app")) scan(join("src", "main.tsx"), keys, report);
  const path = join(folder, "zh.json");
  if (keys.size === 0 && !existsSync(path)) return;
  let catalogue: Record<string, string> = existsSync(path) ? JSON.parse(readFileSync(path, "utf8")) : {};
  if (write) {
    catalogue = { ...LABEL, ...Object.fromEntries([...keys].sort().map((key) => [key, catalogue[key] ?? ""])) };
    writeFileSync(path, `${JSON.stringify(catalogue, null, 2)}\n`);
  }
  const { "//": label, ...translations } = catalogue;
  if (!label) report(`${path}: it does not say who made it`);
  for (const key of keys) {
    const translation = translations[key];
    if (!translation) report(`${path}: "${key}" has no translation`);
    else if (placeholders(translation) !== placeholders(key)) report(`${path}: "${key}" has other placeholders in Chinese`);
  }
  for (const key of Object.keys(translations)) if (!keys.has(key)) report(`${path}: "${key}" is not used`);
}

const { values, positionals } = parseArgs({ options: { write: { type: "boolean", default: false } }, allowPositionals: true });
const everyFolder = readdirSync("src", { withFileTypes: true }).flatMap((entry) => (entry.isDirectory() ? entry.name : []));
for (const folder of positionals.length ? positionals : everyFolder) {
  check(join("src", folder), values.write, (fault) => {
    console.error(fault);
    process.exitCode = 1;
  });
}
