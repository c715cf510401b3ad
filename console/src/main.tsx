import "@mantine/core/styles.css";
import "@mantine/notifications/styles.css";
import "./app/console.css";
import { MantineProvider } from "@mantine/core";
import { Notifications } from "@mantine/notifications";
import { QueryClient, QueryClientProvider } from "@tanstack/react-query";
import { setNonce } from "get-nonce";
import { createRoot } from "react-dom/client";
import { createBrowserRouter, RouterProvider, useRouteError } from "react-router";
import { basePath } from "./api";
import { Shell } from "./app/Shell";
import { RunScreen, sections } from "./app/sections";
import { Session } from "./app/session";
import { t } from "./app/text";
import { cssVariables, theme } from "./app/theme";
import { language } from "./i18n";
import { styleNonce } from "./ui/nonce";
import { Empty, Failure } from "./ui/states";

document.documentElement.lang = language === "zh" ? "zh-Hans" : "en";

// Dialogs lock the page's scrolling with a style element of their own.
setNonce(styleNonce);

// The default copies a changed reply member by member, which would turn exact numbers into plain objects.
const structuralSharing = (old: unknown, fresh: unknown) => (JSON.stringify(old) === JSON.stringify(fresh) ? old : fresh);

// The server is often on this machine, so the browser's idea of being offline says nothing.
const client = new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always", structuralSharing }, mutations: { networkMode: "always" } },
});

/** Reloading also mends the usual cause, a server upgraded under an open tab. */
function Crash() {
  const error = useRouteError();
  return <Failure error={error instanceof Error ? error : new Error(String(error))} retry={() => location.reload()} />;
}

const router = createBrowserRouter(
  [
    {
      Component: Shell,
      children: [
        ...sections.map(({ path, Screen }) => ({
          path: path === "/" ? path : `${path}/*`,
          element: <Screen />,
          ErrorBoundary: Crash,
        })),
        { path: "/runs/:id", Component: RunScreen, ErrorBoundary: Crash },
        { path: "*", element: <Empty title={t("There is no such page")} /> },
      ],
    },
  ],
  { basename: basePath || "/" },
);

createRoot(document.getElementById("root") as HTMLElement).render(
  <MantineProvider theme={theme} cssVariablesResolver={cssVariables} defaultColorScheme="auto" getStyleNonce={() => styleNonce}>
    <Notifications position="bottom-right" />
    <QueryClientProvider client={client}>
      <Session>
        <RouterProvider router={router} />
      </Session>
    </QueryClientProvider>
  </MantineProvider>,
);
