import { useEffect, useState } from "react";
import { toastError } from "@/components/ui/toast";
import { chat, type SearchHit } from "@/state";

const SERVER_DELAY_MS = 200;

/** This device's hits on every keystroke, then the server's too once typing pauses. */
export function useSearch(query: string): { hits: SearchHit[]; isFinal: boolean } {
  const [found, setFound] = useState({ hits: [] as SearchHit[], isFinal: false });

  useEffect(() => {
    let isCurrent = true;
    const show = (isFinal: boolean) => (hits: SearchHit[]) => {
      if (isCurrent) setFound({ hits, isFinal });
    };
    chat.searchLocal(query).then(show(false), toastError);
    const timer = setTimeout(() => {
      if (query) chat.search(query).then(show(true), toastError);
    }, SERVER_DELAY_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [query]);

  return found;
}
