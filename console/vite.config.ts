import { defineConfig } from "vite";

export default defineConfig({
  // console.go puts a fresh nonce in this word's place in each reply.
  html: { cspNonce: "CSP_NONCE" },
  build: {
    assetsInlineLimit: 0,
    chunkSizeWarningLimit: 1000,
    modulePreload: { polyfill: false },
    reportCompressedSize: false,
    rolldownOptions: {
      checks: { moduleLevelDirective: false, pluginTimings: false },
      // Only a test helper of @rjsf/core imports this, and that is left out of the build.
      external: ["@rjsf/validator-ajv8"],
      treeshake: { moduleSideEffects: [{ external: true, sideEffects: false }] },
    },
    license: { fileName: "assets/licenses.txt" },
  },
  server: { proxy: { "^(/ns/[^/]+)?/api": { target: process.env.ATTACCA_SERVER ?? "http://127.0.0.1:8080" } } },
});
