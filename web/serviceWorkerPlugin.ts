import { createHash } from "node:crypto";
import type { Plugin } from "vite";

const SOURCE = "src/features/offline/sw.ts";
const FILE_NAME = "sw.js";
const PUBLIC_FILES = ["/icon.svg", "/manifest.webmanifest"];

/** Builds the service worker, with the list of this build's files written into it. */
export function serviceWorker(): Plugin {
  return {
    name: "service-worker",
    apply: "build",
    enforce: "post",
    buildStart() {
      this.emitFile({ type: "chunk", id: SOURCE, fileName: FILE_NAME });
    },
    generateBundle(_, { [FILE_NAME]: worker, "index.html": page, ...assets }) {
      if (worker?.type !== "chunk" || page?.type !== "asset")
        this.error("The build is incomplete.");
      // Of each maths font's three formats, every supported browser takes WOFF2.
      const needed = Object.keys(assets).filter((name) => /\.(js|css|woff2)$/.test(name));
      const files = ["/", ...PUBLIC_FILES, ...needed.sort().map((name) => `/${name}`)];
      const version = createHash("sha256").update(page.source).update(files.join()).digest("hex");
      worker.code = `const APP = ${JSON.stringify({ version, files })};\n${worker.code}`;
    },
  };
}
