/** A message and its parts, as the gateway's `messages.py` defines them. */

export type Status = "completed" | "streaming" | "pending" | "failed" | "aborted";
export type Storage = "synced" | "device";

export type Part = { status?: Status } & (
  | { type: "text"; text: string }
  | { type: "reasoning"; text: string }
  | {
      type: "tool";
      toolCallId: string;
      toolName: string;
      input?: unknown;
      output?: unknown;
      outcome?: "ok" | "error" | "denied";
    }
  | { type: "resource"; id: string; uri: string; name: string; mediaType?: string; preview: string }
  | { type: "prompt"; id: string; name: string; arguments: Record<string, string>; text: string }
  | { type: "skill"; id: string; name: string; description: string; chosenBy: "user" | "model" }
  | {
      type: "agent-step";
      id: string;
      phase: "plan" | "act" | "check" | "finish";
      title: string;
      detail?: string;
    }
  | {
      type: "workflow-progress";
      id: string;
      agent: string;
      steps: { id: string; title: string; state: "waiting" | "running" | "done" | "failed" }[];
    }
  | {
      type: "agent-interrupt";
      id: string;
      kind: "tool" | "review";
      title: string;
      detail?: string;
      toolCallId?: string;
      decision?: "approved" | "denied";
    }
  | {
      type: "thread-memory-status";
      id: string;
      state: "rebuilt" | "consent-needed" | "context-gone";
    }
);

export type PartOf<Type extends Part["type"]> = Extract<Part, { type: Type }>;

export interface Artifact {
  id: string;
  kind: "markdown" | "code";
  title: string;
  language?: string;
  text: string;
  status?: Status;
}

export interface Attachment {
  id: string;
  name: string;
  mediaType: string;
  size: number;
}

export interface MessageContext {
  resources?: string[];
  prompt?: { name: string; arguments: Record<string, string> };
  skills?: string[];
  agent?: string;
}

export interface Usage {
  inputTokens: number;
  outputTokens: number;
  contextTokens: number;
}

export interface Message {
  id: string;
  parentId: string | null;
  role: "user" | "assistant";
  parts: Part[];
  artifacts?: Artifact[];
  attachments?: Attachment[];
  context?: MessageContext;
  status?: Status;
  createdAt: string;
  model?: string;
  usage?: Usage;
  origin?: "browser" | "import";
}

export function textOf(message: Message): string {
  return message.parts.flatMap((part) => (part.type === "text" ? [part.text] : [])).join("\n\n");
}

/** The message with one text part, where its last one was, in place of all that it had. */
export function withText(message: Message, text: string): Message {
  const last = message.parts.findLastIndex((part) => part.type === "text");
  const parts = message.parts.filter((part, index) => index === last || part.type !== "text");
  const position = parts.findIndex((part) => part.type === "text");
  const replacement: Part = { type: "text", text };
  return {
    ...message,
    parts: last < 0 ? [...parts, replacement] : parts.with(position, replacement),
  };
}
