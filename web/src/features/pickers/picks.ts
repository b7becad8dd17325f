/** A message's context, seen as a list of things picked. */
import { FileText, Sparkles, SquareSlash, Workflow } from "lucide-react";
import type { MessageContext } from "@/state";

export const ICONS = { resource: FileText, prompt: SquareSlash, skill: Sparkles, agent: Workflow };

export interface Picked {
  kind: keyof typeof ICONS;
  /** A resource's URI, or a name. */
  id: string;
  arguments?: Record<string, string>;
}

export function picksOf({ agent, prompt, skills = [], resources = [] }: MessageContext): Picked[] {
  return [
    ...(agent ? [{ kind: "agent" as const, id: agent }] : []),
    ...(prompt ? [{ kind: "prompt" as const, id: prompt.name, arguments: prompt.arguments }] : []),
    ...skills.map((id) => ({ kind: "skill" as const, id })),
    ...resources.map((id) => ({ kind: "resource" as const, id })),
  ];
}

/** A message has one prompt and one agent at most, so a new one replaces the old. */
export function withPick(context: MessageContext, pick: Picked): MessageContext {
  return contextOf([...picksOf(withoutPick(context, pick)), pick]);
}

export function withoutPick(context: MessageContext, { kind, id }: Picked): MessageContext {
  return contextOf(picksOf(context).filter((pick) => pick.kind !== kind || pick.id !== id));
}

function contextOf(picks: Picked[]): MessageContext {
  const context: MessageContext = {};
  for (const { kind, id, arguments: values = {} } of picks) {
    if (kind === "agent") context.agent = id;
    else if (kind === "prompt") context.prompt = { name: id, arguments: values };
    else if (kind === "skill") context.skills = [...(context.skills ?? []), id];
    else context.resources = [...(context.resources ?? []), id];
  }
  return context;
}
