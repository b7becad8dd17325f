import { X } from "lucide-react";
import { type RefObject, useState, useSyncExternalStore } from "react";
import { flushSync } from "react-dom";
import { Badge } from "@/components/ui/badge";
import type { MessageContext } from "@/state";
import type { Prompt } from "./library";
import { CommandPicker, ResourcePicker } from "./MentionPickers";
import { completeMention, mentionBefore } from "./mention";
import { PromptDialog } from "./PromptDialog";
import { ICONS, type Picked, picksOf, withoutPick, withPick } from "./picks";
import type { Suggestion } from "./Suggestions";
import { t } from "./strings";

interface ContextPickersProps {
  text: string;
  onTextChange: (text: string) => void;
  context: MessageContext;
  onContextChange: (context: MessageContext) => void;
  textarea: RefObject<HTMLTextAreaElement | null>;
}

/** The composer's `@` and `/` lists, and a chip for each thing picked. */
export default function ContextPickers(props: ContextPickersProps) {
  const { text, onTextChange, context, onContextChange, textarea } = props;
  const mention = mentionBefore(useCaret(textarea), text);
  const [dismissedAt, setDismissedAt] = useState<number>();
  const [asking, setAsking] = useState<Prompt>();
  if (!mention && dismissedAt !== undefined) setDismissedAt(undefined);

  function choose({ kind, id, name, prompt }: Suggestion) {
    if (!mention) return;
    const completed = completeMention(text, mention, name);
    flushSync(() => onTextChange(completed.text));
    textarea.current?.setSelectionRange(completed.caret, completed.caret);
    if (prompt?.arguments.length) setAsking(prompt);
    else onContextChange(withPick(context, { kind, id }));
  }

  const Picker = mention?.trigger === "@" ? ResourcePicker : CommandPicker;
  return (
    <>
      {mention && mention.start !== dismissedAt && (
        <Picker
          query={mention.query}
          textarea={textarea}
          onChoose={choose}
          onDismiss={() => setDismissedAt(mention.start)}
        />
      )}
      {asking && (
        <PromptDialog
          prompt={asking}
          onSubmit={(values) =>
            onContextChange(
              withPick(context, { kind: "prompt", id: asking.name, arguments: values }),
            )
          }
          onClose={() => setAsking(undefined)}
        />
      )}
      <div className="flex flex-wrap gap-1.5 px-3 pt-3 empty:hidden">
        {picksOf(context).map((pick) => (
          <Chip
            key={`${pick.kind} ${pick.id}`}
            pick={pick}
            onRemove={() => onContextChange(withoutPick(context, pick))}
          />
        ))}
      </div>
    </>
  );
}

function Chip({ pick, onRemove }: { pick: Picked; onRemove: () => void }) {
  const Icon = ICONS[pick.kind];
  const name = pick.id.slice(pick.id.lastIndexOf("/") + 1) || pick.id;
  return (
    <Badge tone="primary" title={pick.id} className="max-w-full py-0 pr-0">
      <Icon role="img" aria-label={t(pick.kind)} className="shrink-0" />
      <span className="truncate">{name}</span>
      <button
        type="button"
        aria-label={t("remove", { name })}
        onClick={onRemove}
        className="grid size-6 shrink-0 place-items-center rounded-full hover:bg-primary/15"
      >
        <X aria-hidden />
      </button>
    </Badge>
  );
}

/** Where the caret is, or 0 while the text box lacks the focus. */
function useCaret(textarea: ContextPickersProps["textarea"]): number {
  return useSyncExternalStore(onCaretMove, () => {
    const box = textarea.current;
    return box && box === document.activeElement ? box.selectionEnd : 0;
  });
}

function onCaretMove(notify: () => void): () => void {
  const listening = new AbortController();
  for (const type of ["selectionchange", "focusin", "focusout"]) {
    document.addEventListener(type, notify, { signal: listening.signal });
  }
  return () => listening.abort();
}
