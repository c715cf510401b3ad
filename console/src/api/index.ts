export * from "./hooks";
export * from "./http";
export * from "./json";
export type * from "./types";
