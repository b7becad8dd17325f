import { create } from "zustand";
import { toastError } from "@/components/ui/toast";
import { canWrite, chat, type MessageContext, useChat, useDraft } from "@/state";
import { chosenModelId } from "./models";

/** What goes with a question's text. */
interface Extras {
  files: File[];
  context: MessageContext;
  deviceOnly: boolean;
}

const NO_EXTRAS: Extras = { files: [], context: {}, deviceOnly: false };

const useExtrasByChat = create<Record<string, Extras>>(() => ({}));

/** The question being written in the open chat. Each chat keeps its own. */
export function useQuestion() {
  const [text, setText] = useDraft();
  const key = useChat(({ thread }) => thread.id ?? "blank");
  const writable = useChat(canWrite);
  const extras = useExtrasByChat((all) => all[key] ?? NO_EXTRAS);
  const { files, context, deviceOnly } = extras;

  const hasContext = Object.values(context).flat().some(Boolean);
  const hasContent = text.trim() !== "" || files.length > 0 || context.prompt !== undefined;
  const canSend = writable && hasContent;

  function update(changes: Partial<Extras>) {
    useExtrasByChat.setState((all) => ({ [key]: { ...(all[key] ?? NO_EXTRAS), ...changes } }));
  }

  async function send() {
    if (!canSend) return;
    // Asked before the draft is cleared, so that the send is first in the worker's queue.
    const sent = chat.send({
      text: text.trim(),
      files,
      model: chosenModelId(),
      context: hasContext ? context : undefined,
      storage: deviceOnly ? "device" : undefined,
    });
    setText("");
    update(NO_EXTRAS);
    try {
      await sent;
    } catch (failure) {
      setText(text);
      update(extras);
      toastError(failure);
    }
  }

  return { text, setText, ...extras, update, writable, canSend, send };
}
