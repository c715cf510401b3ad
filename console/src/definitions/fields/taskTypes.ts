import type { Schema } from "../../api";
import type { Field } from "../../form/Fields";
import { t } from "../text";

/** A row of the server's table of task types. One with a `form` needs no code in the console. */
export type TaskType = Schema["TaskKind"];
export type Form = Schema["TaskForm"];

export const formOf = (types: TaskType[], type: string) => types.find((one) => one.type === type)?.form;

const translations: Record<string, string> = {
  "HTTP call": t("HTTP call"),
  "Calls a URL": t("Calls a URL"),
  Method: t("Method"),
  Headers: t("Headers"),
  Body: t("Body"),
  "Read timeout (ms)": t("Read timeout (ms)"),
  "Kafka publish": t("Kafka publish"),
  "Publishes to a Kafka topic": t("Publishes to a Kafka topic"),
  "Wait for webhook": t("Wait for webhook"),
  "Waits for a delivery that matches": t("Waits for a delivery that matches"),
  "Matches: JSONPath and value": t("Matches: JSONPath and value"),
  "Give up after (s)": t("Give up after (s)"),
  Brokers: t("Brokers"),
  Topic: t("Topic"),
  Key: t("Key"),
  Value: t("Value"),
  Agent: t("Agent"),
  "Agent's run": t("Agent's run"),
  Arguments: t("Arguments"),
  "Asks a language model for its next message": t("Asks a language model for its next message"),
  "Call an MCP tool": t("Call an MCP tool"),
  "Calls a tool of an MCP server": t("Calls a tool of an MCP server"),
  "Cancel an agent": t("Cancel an agent"),
  "Chat with a model": t("Chat with a model"),
  Context: t("Context"),
  Dimensions: t("Dimensions"),
  "Document id": t("Document id"),
  "Embed a text": t("Embed a text"),
  Embedding: t("Embedding"),
  "Embeds a text, and stores it for search": t("Embeds a text, and stores it for search"),
  "Finds the documents that are nearest to a vector": t("Finds the documents that are nearest to a vector"),
  "Finds the texts that are nearest in meaning": t("Finds the texts that are nearest in meaning"),
  Format: t("Format"),
  "Generate an image": t("Generate an image"),
  "Generate speech": t("Generate speech"),
  "Get embeddings": t("Get embeddings"),
  "Has a language model follow one prompt": t("Has a language model follow one prompt"),
  "Has a model draw a picture, and stores it as a file": t("Has a model draw a picture, and stores it as a file"),
  "Has a model read a text aloud, and stores that as a file": t("Has a model read a text aloud, and stores that as a file"),
  "Has a model turn a text into a vector": t("Has a model turn a text into a vector"),
  Height: t("Height"),
  Index: t("Index"),
  "Index a text": t("Index a text"),
  Instructions: t("Instructions"),
  "Kind of agent": t("Kind of agent"),
  "List MCP tools": t("List MCP tools"),
  "Lists the tools of an MCP server": t("Lists the tools of an MCP server"),
  "Longest reply (tokens)": t("Longest reply (tokens)"),
  "MCP server": t("MCP server"),
  Messages: t("Messages"),
  Metadata: t("Metadata"),
  Model: t("Model"),
  "Most results": t("Most results"),
  "Number of images": t("Number of images"),
  "Part of the index": t("Part of the index"),
  Prompt: t("Prompt"),
  "Prompt a model": t("Prompt a model"),
  Provider: t("Provider"),
  Query: t("Query"),
  Reason: t("Reason"),
  "Reply in JSON": t("Reply in JSON"),
  "Run to answer": t("Run to answer"),
  "Runs an agent, until it ends or asks something": t("Runs an agent, until it ends or asks something"),
  "Safe to repeat after a crash": t("Safe to repeat after a crash"),
  "Search an index": t("Search an index"),
  "Search by embedding": t("Search by embedding"),
  "Store an embedding": t("Store an embedding"),
  "Stores a vector for search": t("Stores a vector for search"),
  "Terminates an agent's run": t("Terminates an agent's run"),
  Text: t("Text"),
  "The old name of the search by embedding": t("The old name of the search by embedding"),
  Tool: t("Tool"),
  Tools: t("Tools"),
  "User's message": t("User's message"),
  Variables: t("Variables"),
  "Vector store": t("Vector store"),
  Voice: t("Voice"),
  Width: t("Width"),
};

/** The table is in English. A text that the console has no translation of stays so. */
export const translated = (text: string) => (Object.hasOwn(translations, text) ? translations[text] : undefined) ?? text;

/** The fields of a form, as if its inputs stood in inputParameters themselves. */
export const fieldsOf = ({ inputs }: Form): Field[] =>
  inputs.map(({ key, label, control = "expression", options, example }) => ({
    label: translated(label),
    control: control as Field["control"],
    at: ["inputParameters", key],
    options,
    placeholder: example,
    noun: key === "headers" ? "header" : undefined,
  }));
