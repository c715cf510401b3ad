export * from "./hooks";
export * from "./http";
export * from "./json";
export * from "./namespace";
export * from "./once";
export * from "./outcome";
export * from "./plain";
export * from "./stored";
export type * from "./types";
