const item = "attacca-key";

/** The API key lives as long as the tab, unless its owner asks the browser to remember it. */
export const apiKey = {
  get: () => sessionStorage.getItem(item) ?? localStorage.getItem(item),
  set: (key: string, remember: boolean) => (remember ? localStorage : sessionStorage).setItem(item, key),
  clear() {
    sessionStorage.removeItem(item);
    localStorage.removeItem(item);
  },
};
