import tailwindcss from "@tailwindcss/vite";
import react from "@vitejs/plugin-react";
import { compression } from "vite-plugin-compression2";
import { defineConfig } from "vitest/config";
import { serviceWorker } from "./serviceWorkerPlugin.ts";

export default defineConfig({
  plugins: [
    react(),
    tailwindcss(),
    serviceWorker(),
    compression({ algorithms: ["brotliCompress", "gzip"] }),
  ],
  resolve: { alias: { "@": new URL("./src", import.meta.url).pathname } },
  build: {
    emptyOutDir: true,
    reportCompressedSize: false,
    // The content security policy allows no data: fonts, so every asset stays a file.
    assetsInlineLimit: 0,
    modulePreload: { polyfill: false },
  },
  worker: { format: "es" },
  test: { include: ["{src,simulation}/**/*.test.{ts,tsx}"] },
});
