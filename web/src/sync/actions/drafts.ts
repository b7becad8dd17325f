/** Unsent text, kept for each chat. */
import { isConversationDeleted } from "@/store/conversation-index";
import { BLANK_DRAFT_ID } from "@/store/first-paint";
import type { Engine } from "../engine";
import { ignoreOwnerChange } from "../replica";

export function saveDraft(engine: Engine, id: string | null, typed: string): Promise<void> {
  const { current } = engine.view;
  const isOpen = current.id === id;
  if (isOpen) current.noteDraft(typed);
  const text = [...(isOpen ? current.heldTexts : []), typed].filter(Boolean).join("\n\n");
  const conversationId = id ?? BLANK_DRAFT_ID;
  const saving = engine.replica.writeQuietly(async (tx) => {
    if (!text || (await isConversationDeleted(tx, conversationId)))
      tx.delete("drafts", [conversationId]);
    else tx.put("drafts", { conversationId, text });
  });
  return saving.catch(ignoreOwnerChange);
}

/** A send has no parent until its thread has loaded. Meanwhile its text is part of the draft. */
export async function holdInDraft(engine: Engine, text: string, sending: Promise<void>) {
  const thread = engine.view.current;
  thread.heldTexts.push(text);
  await Promise.all([sending, saveDraft(engine, thread.id, "")]).finally(() =>
    thread.heldTexts.shift(),
  );
  await saveDraft(engine, thread.id, thread.draft);
}
