/** What the gateway's library offers. Nothing is asked for until a picker opens. */
import { useEffect, useState } from "react";
import type { components } from "@/api/schema.gen";
import { messageOf } from "@/lib/useTask";
import { http, useChat } from "@/state";

type Schemas = components["schemas"];
export type Prompt = Schemas["PromptEntry"];

const TYPING_PAUSE_MS = 60;

export const useCatalogue = () => useFetched<Schemas["LibraryCatalogue"]>("");

export const useResources = (q: string) =>
  useFetched<Schemas["ResourceList"]>(`/resources?${new URLSearchParams({ q })}`);

export const usePreview = (uri: string) =>
  useFetched<Schemas["ResourcePreview"]>(`/resources/preview?${new URLSearchParams({ uri })}`);

/** Keeps the previous answer until the next arrives, so that a list does not flicker. */
function useFetched<Data>(path: string): { data?: Data; error?: string } {
  const [result, setResult] = useState<{ data?: Data; error?: string }>({});
  // The first list request issues the cookie.
  const hasCookie = useChat(({ connection }) => connection !== "connecting");
  useEffect(() => {
    if (!hasCookie) return;
    let isWanted = true;
    const timer = setTimeout(async () => {
      const answer = await http.json<Data>("GET", `/api/library${path}`).then(
        (data) => ({ data }),
        (failure) => ({ error: messageOf(failure) }),
      );
      if (isWanted) setResult(answer);
    }, TYPING_PAUSE_MS);
    return () => {
      isWanted = false;
      clearTimeout(timer);
    };
  }, [path, hasCookie]);
  return result;
}
