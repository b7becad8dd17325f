import { useState } from "react";
import { type ShownMessage, textOf } from "@/state";

const MOST_KEPT = 12;
/** About a screenful, when each row counts for a few lines more than its text. */
const SCREEN_CHARACTERS = 2000;
const ROW_CHARACTERS = 250;

/**
 * The rows at the end that stay mounted, and the function that notes a row as rendered. The last
 * screenful is there from the start, so that a chat opens in one frame. Others stay once rendered:
 * the virtualiser drops what is above whenever a reply scrolls the view, and then builds it again.
 */
export function useKeptRows(messages: ShownMessage[]): [number[], (id: string) => void] {
  const [rendered] = useState(() => new Set<string>());
  const kept: number[] = [];
  let characters = 0;
  for (const [back, { message }] of messages.slice(-MOST_KEPT).reverse().entries()) {
    if (characters >= SCREEN_CHARACTERS && !rendered.has(message.id)) break;
    characters += ROW_CHARACTERS + textOf(message).length;
    kept.push(messages.length - 1 - back);
  }
  return [kept, (id) => rendered.add(id)];
}
