import { translator } from "../i18n";
import chinese from "./zh.json";

export const { t } = translator("agents", chinese);
