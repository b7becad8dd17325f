import type { Conversation } from "@/state";

export type Group = "pinned" | "today" | "yesterday" | "week" | "month" | "older";

const DAYS_BACK: [Group, number][] = [
  ["today", 0],
  ["yesterday", 1],
  ["week", 7],
  ["month", 30],
];

/** By calendar day in the user's time zone, which is not always 24 hours long. */
export function groupOf(chat: Pick<Conversation, "pinned" | "lastActiveAt">, now: Date): Group {
  if (chat.pinned) return "pinned";
  const lastActive = new Date(chat.lastActiveAt);
  const midnight = (daysBack: number) =>
    new Date(now.getFullYear(), now.getMonth(), now.getDate() - daysBack);
  return DAYS_BACK.find(([, days]) => lastActive >= midnight(days))?.[0] ?? "older";
}
