import { Scissors } from "lucide-react";
import { Notice } from "@/components/ui/notice";
import type { Usage } from "@/state";
import { t } from "./strings";

const CUTS = ["replyCut", "promptCut"] as const;

/** Apart from the meter, which an older reply shows only on hover. */
export function CutNotices({ usage }: { usage: Usage }) {
  return CUTS.filter((cut) => usage[cut]).map((cut) => (
    <Notice key={cut} tone="warning" icon={Scissors} className="mt-3">
      {t(cut)}
    </Notice>
  ));
}

export function UsageMeter({ model, usage }: { model?: string; usage: Usage }) {
  const { inputTokens: input, outputTokens: output, contextTokens } = usage;
  const percent = Math.min(100, Math.ceil((100 * (input + output)) / Math.max(contextTokens, 1)));
  const detail = t("usage", { input, output, percent });
  return (
    <p
      title={detail}
      className="ml-2 flex min-w-0 items-center gap-2 text-muted-foreground text-xs"
    >
      {model && <span className="truncate max-sm:hidden">{model}</span>}
      <svg
        role="img"
        aria-label={detail}
        viewBox="0 0 16 16"
        className="size-3.5 shrink-0 -rotate-90 fill-none stroke-3"
      >
        <circle cx="8" cy="8" r="6.5" className="stroke-border" />
        <circle
          cx="8"
          cy="8"
          r="6.5"
          pathLength={100}
          strokeDasharray={`${percent} 100`}
          className="stroke-primary"
        />
      </svg>
      <span aria-hidden className="-ml-0.5 truncate">
        {t("tokens", { count: input + output })} · {percent}%
      </span>
    </p>
  );
}
