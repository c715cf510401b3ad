import { translator } from "../i18n";
import chinese from "./zh.json";

export const { t, tn, rich } = translator("queues", chinese);
