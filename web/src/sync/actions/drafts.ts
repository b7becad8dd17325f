/** The unsent question, kept for each chat. */
import type { DraftExtras } from "@/state/types";
import { isConversationDeleted } from "@/store/conversation-index";
import { BLANK_DRAFT_ID } from "@/store/first-paint";
import type { Records } from "@/store/records";
import type { Engine } from "../engine";
import { ignoreOwnerChange } from "../replica";

export function saveDraft(engine: Engine, id: string | null, typed: string): Promise<void> {
  const { current } = engine.view;
  const isOpen = current.id === id;
  if (isOpen) current.noteDraft(typed);
  const text = [...(isOpen ? current.heldTexts : []), typed].filter(Boolean).join("\n\n");
  return save(engine, "drafts", { conversationId: id ?? BLANK_DRAFT_ID, text }, !text);
}

export function saveDraftExtras(engine: Engine, id: string | null, extras: DraftExtras) {
  const isEmpty = extras.files.length === 0 && Object.keys(extras.context).length === 0;
  return save(engine, "draft-extras", { conversationId: id ?? BLANK_DRAFT_ID, extras }, isEmpty);
}

function save<Name extends "drafts" | "draft-extras">(
  engine: Engine,
  store: Name,
  record: Records[Name],
  isEmpty: boolean,
): Promise<void> {
  const { conversationId } = record;
  const saving = engine.replica.writeQuietly(async (tx) => {
    if (isEmpty || (await isConversationDeleted(tx, conversationId)))
      tx.delete(store, [conversationId]);
    else tx.put(store, record);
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
