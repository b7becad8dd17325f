import { Info } from "lucide-react";
import { ActionButton } from "@/components/ui/action-button";
import { CopyButton } from "@/components/ui/copy-button";
import { Notice } from "@/components/ui/notice";
import { prependDraft } from "@/features/composer/prependDraft";
import { type Notice as ChatNotice, chat } from "@/state";
import { t } from "./strings";

/** Hands back text of the user's that has no place left in a chat. */
export function RescuedText({ notice, readOnly }: { notice: ChatNotice; readOnly: boolean }) {
  const { id, kind, title, text } = notice;

  async function startNewChat() {
    await chat.open(null);
    prependDraft(null, text);
    await chat.dismissNotice(id);
  }

  return (
    <Notice
      icon={Info}
      actions={
        <>
          <CopyButton text={text} />
          {kind === "unsent-text" && (
            <ActionButton disabled={readOnly} action={startNewChat}>
              {t("asNewChat")}
            </ActionButton>
          )}
          <ActionButton action={() => chat.dismissNotice(id)}>{t("dismiss")}</ActionButton>
        </>
      }
    >
      {t(kind, { title })}
      <p className="mt-1 line-clamp-3 whitespace-pre-wrap text-foreground">{text}</p>
    </Notice>
  );
}
