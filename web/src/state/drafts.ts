import { useEffect } from "react";
import { create, useStore } from "zustand";
import { chatStore } from "./store";
import type { DraftExtras } from "./types";
import { chat } from "./worker";

export const NO_EXTRAS: DraftExtras = { files: [], context: {} };

// Typing cannot wait for the worker, so what was typed in this tab is kept on this side too.
const useTyped = create<Record<string, string>>(() => ({}));
const useAdded = create<Record<string, DraftExtras>>(() => ({}));

// One person's unsent question must not wait for the next.
chatStore.subscribe(({ ownerId }, before) => {
  if (before.ownerId === null || ownerId === before.ownerId) return;
  useTyped.setState({}, true);
  useAdded.setState({}, true);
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

export function readExtras(conversationId: string | null): DraftExtras {
  return useAdded.getState()[keyOf(conversationId)] ?? NO_EXTRAS;
}

export function changeExtras(conversationId: string | null, changes: Partial<DraftExtras>): void {
  const extras = { ...readExtras(conversationId), ...changes };
  useAdded.setState({ [keyOf(conversationId)]: extras });
  void chat.saveDraftExtras(conversationId, extras);
}

/** The files and context of the open thread's draft. */
export function useExtras(): DraftExtras {
  const id = useStore(chatStore, ({ thread }) => thread.id);
  const ownerId = useStore(chatStore, (state) => state.ownerId);

  useEffect(() => {
    chat.readDraftExtras(id).then((stored) => {
      if (!stored || ownerId !== chatStore.getState().ownerId) return;
      useAdded.setState((added) => ({ [keyOf(id)]: stored, ...added }));
    }, console.warn);
  }, [id, ownerId]);

  return useAdded((added) => added[keyOf(id)] ?? NO_EXTRAS);
}
