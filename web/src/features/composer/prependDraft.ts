import { readDraft, setDraft } from "@/state";

/** Puts text into a chat's draft, in front of whatever has been typed there. */
export function prependDraft(conversationId: string | null, text: string, separator = "\n\n") {
  setDraft(conversationId, [text, readDraft(conversationId)].filter(Boolean).join(separator));
}
