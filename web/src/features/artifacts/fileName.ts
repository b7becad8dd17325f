import type { Artifact } from "@/api/message";

/** Languages whose usual extension is not their name. */
const EXTENSIONS = new Map(
  Object.entries({
    bash: "sh",
    "c#": "cs",
    "c++": "cpp",
    csharp: "cs",
    haskell: "hs",
    javascript: "js",
    kotlin: "kt",
    latex: "tex",
    perl: "pl",
    plaintext: "txt",
    powershell: "ps1",
    python: "py",
    ruby: "rb",
    rust: "rs",
    shell: "sh",
    text: "txt",
    typescript: "ts",
  }),
);

/** The browser replaces whatever a file name cannot hold. */
export function fileName({ title, kind, language }: Omit<Artifact, "id" | "text">): string {
  const name = kind === "markdown" ? "md" : (language?.toLowerCase() ?? "text");
  const extension = `.${EXTENSIONS.get(name) ?? name}`;
  return title.toLowerCase().endsWith(extension) ? title : `${title || "artifact"}${extension}`;
}
