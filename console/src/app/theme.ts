import { type CSSVariablesResolver, createTheme } from "@mantine/core";
import { t } from "./text";

export const theme = createTheme({
  primaryColor: "indigo",
  primaryShade: { light: 7, dark: 7 },
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  // not translated: fonts
  fontFamily: 'Inter, system-ui, -apple-system, "Segoe UI", "PingFang SC", "Microsoft YaHei", "Noto Sans CJK SC", sans-serif',
  fontFamilyMonospace: 'ui-monospace, "SF Mono", Menlo, Consolas, "DejaVu Sans Mono", "Noto Sans Mono CJK SC", monospace',
  fontSizes: { xs: "0.75rem", sm: "0.8125rem", md: "0.875rem", lg: "1rem", xl: "1.25rem" },
  radius: { md: "0.375rem", lg: "0.625rem" },
  headings: {
    fontWeight: "600",
    sizes: { h1: { fontSize: "1.375rem" }, h2: { fontSize: "0.875rem" }, h3: { fontSize: "0.8125rem" } },
  },
  colors: {
    dark: ["#e2e5ec", "#bcc2cf", "#959cad", "#6d7486", "#363b48", "#2a2e39", "#21242d", "#191c23", "#121419", "#0c0d11"],
  },
  components: {
    Badge: {
      defaultProps: { variant: "light", radius: "sm" },
      styles: { root: { textTransform: "none", fontWeight: 550, letterSpacing: 0, flexShrink: 0, minWidth: "max-content" } },
    },
    Button: { styles: { root: { fontWeight: 550 } } },
    Modal: { defaultProps: { closeButtonProps: { "aria-label": t("Close") } }, styles: { title: { fontWeight: 600 } } },
    Drawer: {
      defaultProps: { position: "right", closeButtonProps: { "aria-label": t("Close") } },
      styles: { title: { fontWeight: 600 } },
    },
    Tooltip: { defaultProps: { openDelay: 300, events: { hover: true, focus: true, touch: false } } },
  },
});

/** Mantine's greys are too faint on these surfaces. */
export const cssVariables: CSSVariablesResolver = () => ({
  variables: {},
  light: {
    "--mantine-color-dimmed": "#636b7b",
    "--mantine-color-text": "#1b1f2a",
    "--mantine-color-placeholder": "#848b99",
    "--mantine-color-gray-light": "#ebedf1",
  },
  dark: { "--mantine-color-gray-light": "#2a2e39", "--mantine-color-gray-light-color": "#bcc2cf" },
});
