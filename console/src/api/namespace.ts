export const DEFAULT_NAMESPACE = "default";

const named = globalThis.location?.pathname.match(/^\/ns\/([^/]+)/)?.[1];

/** A page belongs to one namespace for as long as it lives. Going to another loads a new page, so no cache can mix two. */
export const namespace = named ?? DEFAULT_NAMESPACE;

/** What this page's links and calls begin with. */
export const basePath = named ? `/ns/${named}` : "";

/** The address of a screen in any namespace, for a link that loads a new page. */
export const addressIn = (name: string, screen = "/") => (name === DEFAULT_NAMESPACE ? screen : `/ns/${name}${screen}`);

/** These must answer even if this page's namespace is gone, or is closed to the caller. */
const serverRoutes = /^\/(namespaces|login|logout)\b/;

/** A route of any namespace, for a screen that compares them. */
export const routeIn = (name: string, route: string) => `/ns/${name}/api${route}`;

export const apiAddress = (route: string) =>
  route.startsWith("/ns/") ? route : `${serverRoutes.test(route) ? "" : basePath}/api${route}`;
