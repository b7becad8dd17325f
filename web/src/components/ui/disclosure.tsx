import { clsx } from "clsx";
import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";

interface DisclosureProps {
  summary: ReactNode;
  /** Followed until the user folds or unfolds it. */
  defaultOpen?: boolean;
  className?: string;
  children: ReactNode;
}

/** A folding section whose content costs nothing while it is closed. */
export function Disclosure({ summary, defaultOpen = false, className, children }: DisclosureProps) {
  const [choice, setChoice] = useState<boolean>();
  const open = choice ?? defaultOpen;
  return (
    <div className={className}>
      <button
        type="button"
        aria-expanded={open}
        onClick={() => setChoice(!open)}
        className="flex min-h-7 max-w-full items-center gap-1.5 rounded-md text-left text-muted-foreground text-sm transition-colors hover:text-foreground"
      >
        {summary}
        <ChevronRight
          aria-hidden
          className={clsx("size-3.5 shrink-0 transition-transform", open && "rotate-90")}
        />
      </button>
      {open && children}
    </div>
  );
}
