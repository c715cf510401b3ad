import i18next from "i18next";
import { createElement, Fragment, type ReactNode } from "react";

/** The first of the browser's languages that the console has. Chinese of any region gets Simplified. */
export const language =
  globalThis.navigator?.languages?.map((tag) => tag.split("-")[0]).find((code) => code === "en" || code === "zh") ?? "en";

i18next.init({
  lng: language,
  fallbackLng: false,
  resources: {},
  // A key is an English sentence, with its colons and full stops.
  keySeparator: false,
  nsSeparator: false,
  returnEmptyString: false,
});

const counts = new Intl.NumberFormat();

type Values<Value> = Record<string, Value | undefined>;

/** Values are put in here, in one pass, so that one which holds `{{` or `$t(` stays text. */
const fill = <Value>(text: string, values: Values<Value>) =>
  text.split(/\{\{(\w+)\}\}/).map((part, i) => (i % 2 ? values[part] : part));

/** Gives a folder its functions for text. English is the key, and `chinese` the folder's zh.json. */
export function translator(folder: string, chinese: Record<string, string>) {
  i18next.addResourceBundle("zh", folder, chinese);
  const find = (text: string, options?: object) => i18next.t(text, { ns: folder, skipInterpolation: true, ...options });
  return {
    /** t("Saved {{name}}.", { name }) */
    t: (text: string, values: Values<string | number> = {}) => fill(find(text), values).join(""),
    /** tn(3, "{{count}} run", "{{count}} runs"). The catalogue's key is the plural. */
    tn: (count: number, one: string, many: string, values: Values<string | number> = {}) =>
      fill(find(many, { count, defaultValue_one: one, defaultValue_other: many }), {
        ...values,
        count: counts.format(count),
      }).join(""),
    /** Like t, for values that are elements. */
    rich: (text: string, values: Values<ReactNode>): ReactNode => createElement(Fragment, null, ...fill(find(text), values)),
  };
}
