export type { Decoration, Decorations } from "./decoration";
export { FlowGraph, type FlowGraphProps } from "./FlowGraph";
export { KindIcon } from "./KindIcon";
export { kindOf } from "./kinds";
export type { FlowSkill, FlowTask } from "./task";
