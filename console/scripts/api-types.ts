// Writes src/api/schema.ts from the /api-docs of the binary at ATTACCA_TEST_BINARY. With --check it fails if that file is stale.
import { readFileSync, writeFileSync } from "node:fs";
import { compile } from "json-schema-to-typescript";
import { startServer } from "../tests/harness";

const FILE = "src/api/schema.ts";

/** Turns a part of OpenAPI into the JSON Schema of a reply. */
function asReply(_key: string, part: unknown): unknown {
  if (typeof part !== "object" || part === null || Array.isArray(part)) return part;
  const { "x-always-present": required, nullable, ...schema } = part as Record<string, unknown>;
  if (nullable) return { anyOf: [...(schema.allOf as unknown[]), { type: "null" }] };
  // An empty schema is any JSON.
  if (Object.keys(schema).length === 0) return { tsType: "unknown" };
  return required ? { ...schema, required } : schema;
}

const server = await startServer();
const text = await (await fetch(`${server.url}/api-docs`)).text();
await server.stop();

const { components } = JSON.parse(text, asReply);
const names = Object.keys(components.schemas).sort();
const properties = Object.fromEntries(names.map((name) => [name, { $ref: `#/components/schemas/${name}` }]));
const source = await compile({ type: "object", properties, required: names, components }, "Schema", {
  additionalProperties: false,
  bannerComment: "// Generated from /api-docs by `npm run api-types`. Do not edit.",
  style: { printWidth: 130 },
});

if (!process.argv.includes("--check")) writeFileSync(FILE, source);
else if (readFileSync(FILE, "utf8") !== source) {
  console.error(`console/${FILE} is stale: run npm run api-types in console/, and commit the result.`);
  process.exitCode = 1;
}
