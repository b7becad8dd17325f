import hljs from "highlight.js/lib/common";

export interface Snippet {
  code: string;
  language: string;
}

self.onmessage = ({ data: { code, language }, ports: [reply] }: MessageEvent<Snippet>) => {
  const known = hljs.getLanguage(language) ? language : "plaintext";
  reply?.postMessage(hljs.highlight(code, { language: known }).value);
};
