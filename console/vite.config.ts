import { defineConfig } from "vite";

export default defineConfig({
  base: "./",
  logLevel: "warn",
  // The content security policy allows no data: URLs.
  build: {
    outDir: "../dist/console",
    emptyOutDir: true,
    assetsInlineLimit: 0,
    modulePreload: false,
    license: { fileName: "licenses.md" },
  },
});
