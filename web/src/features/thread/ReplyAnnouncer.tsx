import { useEffect, useState } from "react";
import { chatStore, runningReply } from "@/state";
import { t } from "./strings";

/** Tells a screen reader when a reply starts and ends. A live list would read out every token. */
export function ReplyAnnouncer() {
  const [announcement, setAnnouncement] = useState("");

  useEffect(
    () =>
      chatStore.subscribe((state, before) => {
        if (runningReply(state)) return setAnnouncement(t("replying"));
        const endedId = runningReply(before)?.message.id;
        if (!endedId) return;
        const ended = state.thread.messages.findLast(({ message }) => message.id === endedId);
        setAnnouncement(ended?.state === "stored" ? t("replied") : "");
      }),
    [],
  );

  return (
    <p aria-live="polite" className="sr-only">
      {announcement}
    </p>
  );
}
