/** What may be stored of a message. The gateway has the same rule, and the same test vectors. */
import type { Message, Part, Status } from "@/api/message";

const RECOVERABLE_PARTS: Part["type"][] = [
  "text",
  "reasoning",
  "tool",
  "resource",
  "prompt",
  "skill",
  "agent-step",
  "workflow-progress",
];

function isSettled({ status }: { status?: Status }): boolean {
  return !status || status === "completed";
}

/** Null when nothing of the message may be stored. */
export function stableProjection(message: Message): Message | null {
  if (!["user", "assistant"].includes(message.role) || !isSettled(message)) return null;
  const { artifacts: allArtifacts, ...rest } = message;
  const parts = message.parts.filter((p) => isSettled(p) && RECOVERABLE_PARTS.includes(p.type));
  const artifacts = allArtifacts?.filter(isSettled) ?? [];
  const hasContent = parts.some((part) => part.type !== "text" || part.text !== "");
  if (!hasContent && artifacts.length === 0 && !message.attachments?.length) return null;
  return { ...rest, parts, ...(artifacts.length > 0 && { artifacts }) };
}

/** What Keep stores of a stopped reply: the text that was still open counts as complete. */
export function keptProjection(reply: Message): Message | null {
  const close = <Open extends { status?: Status }>({ status: _, ...item }: Open) => item as Open;
  const isProse = (part: Part) => part.type === "text" || part.type === "reasoning";
  return stableProjection({
    ...close(reply),
    parts: reply.parts.map((part) => (isProse(part) ? close(part) : part)),
    artifacts: reply.artifacts?.map(close),
  });
}
