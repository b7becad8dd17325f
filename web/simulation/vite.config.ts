import { defineConfig } from "vite";

/** Bundles the simulator and the page's client into one script for Node. */
export default defineConfig({
  resolve: { alias: { "@": new URL("../src", import.meta.url).pathname } },
  publicDir: false,
  ssr: { noExternal: true },
  build: {
    ssr: new URL("main.ts", import.meta.url).pathname,
    rolldownOptions: { output: { entryFileNames: "simulator.mjs" } },
  },
});
