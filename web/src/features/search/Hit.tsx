import { MessageSquare } from "lucide-react";
import { useEffect, useRef } from "react";
import type { SearchHit } from "@/state";
import { withoutMarks } from "./withoutMarks";

interface HitProps {
  id: string;
  hit: SearchHit;
  query: string;
  isActive: boolean;
  onPoint: () => void;
  onChoose: () => void;
}

export function Hit({ id, hit, query, isActive, onPoint, onChoose }: HitProps) {
  const ref = useRef<HTMLButtonElement>(null);

  useEffect(() => {
    if (isActive) ref.current?.scrollIntoView({ block: "nearest" });
  }, [isActive]);

  return (
    <button
      ref={ref}
      id={id}
      type="button"
      role="option"
      aria-selected={isActive}
      tabIndex={-1}
      onPointerMove={onPoint}
      onClick={onChoose}
      className="flex w-full gap-3 rounded-xl p-2.5 text-left text-sm aria-selected:bg-accent"
    >
      <MessageSquare aria-hidden className="mt-0.5 size-4 shrink-0 text-muted-foreground" />
      <span className="min-w-0">
        <span className="block truncate font-medium">
          <Marked text={hit.title} query={query} />
        </span>
        {hit.messageId && (
          <span className="wrap-anywhere mt-0.5 line-clamp-2 text-muted-foreground">
            <Marked text={withoutMarks(hit.snippet)} query={query} />
          </span>
        )}
      </span>
    </button>
  );
}

/** Marks where the query's words appear as typed, in any case. */
function Marked({ text, query }: { text: string; query: string }) {
  const words = query.match(/[\p{L}\p{N}]+/gu);
  if (!words) return text;
  return text.split(new RegExp(`(${words.join("|")})`, "iu")).map((piece, index) =>
    index % 2 === 0 ? (
      piece
    ) : (
      // biome-ignore lint/suspicious/noArrayIndexKey: pieces have only their position
      <mark key={index} className="rounded-xs bg-primary/20 text-foreground">
        {piece}
      </mark>
    ),
  );
}
