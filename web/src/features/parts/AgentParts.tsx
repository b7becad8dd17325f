import { clsx } from "clsx";
import {
  Circle,
  CircleCheck,
  CircleX,
  Flag,
  ListChecks,
  ListOrdered,
  Play,
  Workflow,
} from "lucide-react";
import { Markdown } from "@/features/markdown/Markdown";
import type { PartOf } from "@/state";
import { PartRow } from "./PartRow";
import { stepTitle, t } from "./strings";
import { Unsettled } from "./Unsettled";

type Step = PartOf<"workflow-progress">["steps"][number];

const PHASE_ICONS = { plan: ListOrdered, act: Play, check: ListChecks, finish: Flag };
const STATE_MARKS = {
  waiting: { icon: Circle, colour: "text-input" },
  done: { icon: CircleCheck, colour: "text-primary" },
  failed: { icon: CircleX, colour: "text-destructive" },
};
/** Every run has these steps, so the page can name them in its own language. */
const FIXED_STEPS = ["plan", "review", "check", "finish"] as const;

export function AgentStep({ part, messageId }: { part: PartOf<"agent-step">; messageId: string }) {
  return (
    <PartRow
      icon={PHASE_ICONS[part.phase]}
      kind={t(part.phase)}
      name={stepTitle(part.title)}
      status={part.status === "streaming" && <Unsettled messageId={messageId} />}
    >
      {part.detail && <Markdown text={part.detail} />}
    </PartRow>
  );
}

interface AgentRouteProps {
  part: PartOf<"workflow-progress">;
  messageId: string;
}

export function AgentRoute({ part: { agent, steps }, messageId }: AgentRouteProps) {
  const title = t("route", { agent });
  const done = steps.filter(({ state }) => state === "done" || state === "failed").length;
  return (
    <div className="my-1.5 rounded-xl border bg-card px-4 py-3 text-sm">
      <div className="mb-2 flex items-center gap-2">
        <Workflow aria-hidden className="size-4 shrink-0 text-primary" />
        <span className="min-w-0 flex-1 truncate font-medium">{title}</span>
        <span className="text-muted-foreground text-xs tabular-nums">
          {t("progress", { done, total: steps.length })}
        </span>
      </div>
      <ol aria-label={title}>
        {steps.map((step) => (
          <RouteStep key={step.id} step={step} messageId={messageId} />
        ))}
      </ol>
    </div>
  );
}

function RouteStep({ step: { id, title, state }, messageId }: { step: Step; messageId: string }) {
  const fixed = FIXED_STEPS.find((name) => name === id);
  return (
    <li
      aria-current={state === "running" ? "step" : undefined}
      className={clsx(
        "group/step flex gap-2 aria-[current]:font-medium",
        state === "waiting" && "text-muted-foreground",
      )}
    >
      <div className="flex flex-col items-center gap-0.5 pt-0.5">
        {state === "running" ? <Unsettled messageId={messageId} /> : <StateMark state={state} />}
        <div className="w-px flex-1 bg-border group-last/step:hidden" />
      </div>
      <span className="wrap-anywhere min-w-0 pb-1.5 group-last/step:pb-0">
        {fixed ? t(fixed) : title}
      </span>
    </li>
  );
}

function StateMark({ state }: { state: keyof typeof STATE_MARKS }) {
  const { icon: Icon, colour } = STATE_MARKS[state];
  return <Icon role="img" aria-label={t(state)} className={clsx("size-4 shrink-0", colour)} />;
}
