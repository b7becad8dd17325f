import { Lightbulb } from "lucide-react";
import { Disclosure } from "@/components/ui/disclosure";
import { Markdown } from "@/features/markdown/Markdown";
import { t } from "./strings";

/** Open while the model thinks, and folded away once it answers. */
export function Reasoning({ text, streaming }: { text: string; streaming: boolean }) {
  return (
    <Disclosure
      defaultOpen={streaming}
      summary={
        <>
          <Lightbulb aria-hidden className={streaming ? "size-4 animate-pulse" : "size-4"} />
          {t(streaming ? "thinking" : "reasoning")}
        </>
      }
    >
      <Markdown
        text={text}
        streaming={streaming}
        className="mt-1 ml-2 border-l pl-3.5 text-muted-foreground text-sm"
      />
    </Disclosure>
  );
}
