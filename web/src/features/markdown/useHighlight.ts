import { useEffect, useEffectEvent, useState } from "react";
import type { Snippet } from "./highlight.worker";

/** In characters. Past this, the coloured elements alone would stall the page. */
const LONGEST_HIGHLIGHTED = 30_000;
const CATCH_UP_MS = 120;
const NOTHING = { code: "", html: "" };

let worker: Worker | undefined;

function highlight(snippet: Snippet): Promise<string> {
  worker ??= new Worker(new URL("./highlight.worker.ts", import.meta.url), { type: "module" });
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(snippet, [port2]);
  return new Promise((resolve) => {
    port1.onmessage = ({ data }) => {
      port1.close();
      resolve(data);
    };
  });
}

/**
 * Splits code into a start that is already coloured (as escaped HTML) and a plain rest. Colouring
 * follows behind in a worker, so it never delays the first paint or a streamed token.
 */
export function useHighlight(code: string, language = ""): { html: string; rest: string } {
  const [coloured, setColoured] = useState(NOTHING);
  const behind = language !== "" && coloured.code !== code && code.length <= LONGEST_HIGHLIGHTED;

  const catchUp = useEffectEvent(async () => {
    setColoured({ code, html: await highlight({ code, language }) });
  });

  useEffect(() => {
    if (!behind) return;
    const timer = setInterval(catchUp, CATCH_UP_MS);
    return () => clearInterval(timer);
  }, [behind]);

  const start = code.startsWith(coloured.code) ? coloured : NOTHING;
  return { html: start.html, rest: code.slice(start.code.length) };
}
