import type { UIEvent } from "react";
import { ActionButton } from "@/components/ui/action-button";
import { toastError } from "@/components/ui/toast";
import { useSingleFlight } from "@/lib/useSingleFlight";
import { chat, isReadOnly, useChat } from "@/state";
import { ConversationRow } from "./ConversationRow";
import { groupOf } from "./groups";
import { t } from "./strings";

const LOAD_AHEAD_PX = 200;

export function ConversationList() {
  const conversations = useChat((state) => state.conversations);
  const hasMore = useChat((state) => state.hasMoreConversations);
  const openId = useChat(({ thread }) => thread.id);
  const readOnly = useChat(isReadOnly);
  const loadMore = useSingleFlight(() => chat.loadMoreConversations());

  function loadMoreNearEnd({ currentTarget: list }: UIEvent) {
    const remaining = list.scrollHeight - list.scrollTop - list.clientHeight;
    if (hasMore && remaining < LOAD_AHEAD_PX) loadMore().catch(toastError);
  }

  const now = new Date();
  const groups = conversations.map((conversation) => groupOf(conversation, now));
  return (
    <div className="min-h-0 flex-1 overflow-y-auto px-2 pb-2" onScroll={loadMoreNearEnd}>
      {conversations.length === 0 && (
        <p className="px-2.5 pt-5 text-muted-foreground text-sm">{t("noChats")}</p>
      )}
      {/* One list, so that a row keeps its focus and its dialog when it moves to another group. */}
      <ul>
        {conversations.map((conversation, index) => (
          <ConversationRow
            key={conversation.id}
            conversation={conversation}
            startsGroup={groups[index] === groups[index - 1] ? undefined : groups[index]}
            isOpen={conversation.id === openId}
            disabled={readOnly}
          />
        ))}
      </ul>
      {hasMore && (
        <ActionButton variant="ghost" className="mt-1" action={loadMore}>
          {t("showMore")}
        </ActionButton>
      )}
    </div>
  );
}
