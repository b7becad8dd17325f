import { type ReactNode, type RefObject, useEffect, useEffectEvent, useId, useState } from "react";
import { indexAfterKey, isComposing } from "@/lib/keys";
import type { Prompt } from "./library";
import { ICONS, type Picked } from "./picks";
import { t } from "./strings";

export interface Suggestion extends Picked {
  name: string;
  detail: string;
  prompt?: Prompt;
}

export interface SuggestionHandlers {
  textarea: RefObject<HTMLTextAreaElement | null>;
  onChoose: (suggestion: Suggestion) => void;
  onDismiss: () => void;
}

interface SuggestionsProps extends SuggestionHandlers {
  label: string;
  suggestions: Suggestion[];
  footer: (active?: Suggestion) => ReactNode;
}

/** A list above the composer. Focus stays in the text box, whose keys steer it. */
export function Suggestions(props: SuggestionsProps) {
  const { label, suggestions, footer, textarea, onChoose, onDismiss } = props;
  const listId = useId();
  const [chosen, setChosen] = useState<string>();
  const index = Math.max(suggestions.map(keyOf).indexOf(chosen ?? ""), 0);
  const active = suggestions[index];
  const activeId = active && `${listId}-${index}`;

  const onKeyDown = useEffectEvent((event: KeyboardEvent) => {
    if (isComposing(event) || event.shiftKey) return;
    if (event.key === "Escape") onDismiss();
    else if (!active) return;
    else if (event.key === "Enter" || event.key === "Tab") onChoose(active);
    else if (event.key === "ArrowDown" || event.key === "ArrowUp") {
      setChosen(suggestions.map(keyOf)[indexAfterKey(event.key, index, suggestions.length) ?? 0]);
    } else return;
    event.preventDefault();
  });

  useEffect(() => {
    const box = textarea.current;
    box?.addEventListener("keydown", onKeyDown);
    return () => box?.removeEventListener("keydown", onKeyDown);
  }, [textarea]);

  useEffect(() => {
    const box = textarea.current;
    if (!box || !activeId) return;
    box.setAttribute("aria-controls", listId);
    box.setAttribute("aria-activedescendant", activeId);
    document.getElementById(activeId)?.scrollIntoView({ block: "nearest" });
    return () => {
      box.removeAttribute("aria-controls");
      box.removeAttribute("aria-activedescendant");
    };
  }, [textarea, listId, activeId]);

  const note = footer(active);
  if (!active && !note) return null;
  return (
    // biome-ignore lint/a11y/noStaticElementInteractions: only keeps the focus in the text box
    <div
      className="absolute inset-x-0 bottom-full z-10 mb-2 animate-fade divide-y overflow-hidden rounded-xl border bg-card text-sm shadow-float"
      onMouseDown={(event) => event.preventDefault()}
    >
      {active && (
        <div
          id={listId}
          role="listbox"
          aria-label={label}
          className="max-h-[min(15rem,28dvh)] scroll-py-1 overflow-y-auto p-1"
        >
          {suggestions.map((suggestion, position) => (
            <button
              key={keyOf(suggestion)}
              id={`${listId}-${position}`}
              type="button"
              role="option"
              tabIndex={-1}
              aria-selected={suggestion === active}
              onPointerMove={() => setChosen(keyOf(suggestion))}
              onClick={() => onChoose(suggestion)}
              className="flex h-9 w-full items-center gap-2.5 rounded-lg px-2.5 text-left aria-selected:bg-accent"
            >
              <SuggestionLabel suggestion={suggestion} />
            </button>
          ))}
        </div>
      )}
      {note && <div className="px-3.5 py-2.5 text-muted-foreground text-xs">{note}</div>}
    </div>
  );
}

function keyOf({ kind, id }: Suggestion): string {
  return `${kind} ${id}`;
}

function SuggestionLabel({ suggestion: { kind, name, detail } }: { suggestion: Suggestion }) {
  const Icon = ICONS[kind];
  return (
    <>
      <Icon role="img" aria-label={t(kind)} className="size-4 shrink-0 text-muted-foreground" />
      <span className="max-w-[70%] shrink-0 truncate font-medium">{name}</span>
      <span className="truncate text-muted-foreground">{detail}</span>
    </>
  );
}
