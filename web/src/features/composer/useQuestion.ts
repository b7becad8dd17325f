import { create } from "zustand";
import { persist } from "zustand/middleware";
import { toastError } from "@/components/ui/toast";
import {
  canWrite,
  chat,
  chatStore,
  type MessageContext,
  readDraft,
  setDraft,
  useChat,
  useDraft,
} from "@/state";
import { chosenModelId } from "./models";
import { prependDraft } from "./prependDraft";

/** What goes with a question's text. */
interface Extras {
  files: File[];
  context: MessageContext;
}

const NO_EXTRAS: Extras = { files: [], context: {} };

const useExtrasByChat = create<Record<string, Extras>>(() => ({}));

// One person's unsent files must not wait for the next.
chatStore.subscribe(({ ownerId }, before) => {
  if (before.ownerId !== null && ownerId !== before.ownerId) useExtrasByChat.setState({}, true);
});

/** It lasts as long as the blank draft's text, or a reload would send private text to History. */
const useNewChat = create(persist(() => ({ deviceOnly: false }), { name: "threadkeep-new-chat" }));

const setDeviceOnly = (deviceOnly: boolean) => useNewChat.setState({ deviceOnly });

/** The question being written in the open chat. Each chat keeps its own. */
export function useQuestion() {
  const [text, setText] = useDraft();
  const id = useChat(({ thread }) => thread.id);
  const key = id ?? "blank";
  const writable = useChat(canWrite);
  const deviceOnly = useNewChat((newChat) => newChat.deviceOnly);
  const extras = useExtrasByChat((all) => all[key] ?? NO_EXTRAS);
  const { files, context } = extras;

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
    const stopWatching = id === null ? watchBlankDraft() : undefined;
    try {
      await sent;
    } catch (failure) {
      stopWatching?.();
      prependDraft(id, text);
      update(extras);
      toastError(failure);
    }
  }

  return { text, setText, ...extras, update, deviceOnly, setDeviceOnly, writable, canSend, send };
}

/** Once the blank draft has become a chat, moves there what was typed in the meantime. */
function watchBlankDraft(): () => void {
  const stop = chatStore.subscribe(({ thread }) => {
    if (thread.id === null) return;
    stop();
    setDeviceOnly(false);
    const typed = readDraft(null);
    if (!typed) return;
    setDraft(null, "");
    prependDraft(thread.id, typed, "");
  });
  return stop;
}
