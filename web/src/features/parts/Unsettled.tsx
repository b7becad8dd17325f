import { CircleDashed, CirclePause } from "lucide-react";
import { Spinner } from "@/components/ui/spinner";
import { runningReply, useChat } from "@/state";
import { t } from "./strings";

/** Marks a step that has no outcome. Only its reply's state tells whether one is still coming. */
export function Unsettled({ messageId }: { messageId: string }) {
  const state = useChat((chat) => {
    const running = runningReply(chat);
    return running?.message.id === messageId ? running.state : undefined;
  });
  if (state === "streaming") return <Spinner label={t("running")} />;
  const [Icon, label] = state ? [CirclePause, t("waiting")] : [CircleDashed, t("unfinished")];
  return <Icon role="img" aria-label={label} className="size-4 shrink-0 text-muted-foreground" />;
}
