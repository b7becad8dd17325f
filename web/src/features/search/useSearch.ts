import { useEffect, useState } from "react";
import { toastError } from "@/components/ui/toast";
import { chat, type SearchHit } from "@/state";

const SERVER_DELAY_MS = 200;

export const keyOf = (hit: SearchHit) => `${hit.conversationId}/${hit.messageId}`;

/**
 * This device's hits on every keystroke, then the server's others once typing pauses. Neither waits
 * for the other: the first search of a large local store takes seconds.
 */
export function useSearch(query: string): { hits: SearchHit[]; isFinal: boolean } {
  const [found, setFound] = useState({ hits: [] as SearchHit[], isFinal: false });

  useEffect(() => {
    let isCurrent = true;
    const answers: { local?: SearchHit[]; server?: SearchHit[] } = {};
    const show = (source: keyof typeof answers) => (hits: SearchHit[]) => {
      answers[source] = hits;
      const { local = [], server = [] } = answers;
      const localKeys = new Set(local.map(keyOf));
      const others = server.filter((hit) => !localKeys.has(keyOf(hit)));
      const isFinal = Boolean(answers.local && answers.server);
      if (isCurrent) setFound({ hits: [...local, ...others], isFinal });
    };
    chat.searchLocal(query).then(show("local"), toastError);
    const timer = setTimeout(() => {
      if (query) chat.searchServer(query).then(show("server"), toastError);
    }, SERVER_DELAY_MS);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
    };
  }, [query]);

  return found;
}
