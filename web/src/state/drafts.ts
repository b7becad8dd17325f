import { create, useStore } from "zustand";
import { chatStore } from "./store";
import { chat } from "./worker";

// Typing cannot wait for the worker, so what was typed in this tab is kept on this side too.
const useTyped = create<Record<string, string>>(() => ({}));

chatStore.subscribe(({ ownerId }, before) => {
  if (before.ownerId !== null && ownerId !== before.ownerId) useTyped.setState({}, true);
});

const keyOf = (conversationId: string | null) => conversationId ?? "blank";

/** What a chat's composer holds, if this tab has it open or has typed there. */
export function readDraft(conversationId: string | null): string {
  const { id, draft } = chatStore.getState().thread;
  return useTyped.getState()[keyOf(conversationId)] ?? (id === conversationId ? draft : "");
}

export function setDraft(conversationId: string | null, text: string): void {
  useTyped.setState({ [keyOf(conversationId)]: text });
  void chat.saveDraft(conversationId, text);
}

/** The open thread's unsent text, and its setter. */
export function useDraft(): [string, (text: string) => void] {
  const id = useStore(chatStore, ({ thread }) => thread.id);
  const stored = useStore(chatStore, ({ thread }) => thread.draft);
  const typed = useTyped((drafts) => drafts[keyOf(id)]);
  return [typed ?? stored, (text) => setDraft(id, text)];
}
