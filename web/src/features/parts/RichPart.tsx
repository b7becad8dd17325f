import { memo } from "react";
import type { Part } from "@/state";
import { AgentRoute, AgentStep } from "./AgentParts";
import { Approval } from "./Approval";
import { PromptPart, ResourcePart, SkillPart } from "./ContextParts";
import { ToolCall } from "./ToolCall";

/** One step in the record of how a reply was made. */
function RichPart({ part, messageId }: { part: Part; messageId: string }) {
  switch (part.type) {
    case "tool":
      return <ToolCall part={part} messageId={messageId} />;
    case "resource":
      return <ResourcePart part={part} />;
    case "prompt":
      return <PromptPart part={part} />;
    case "skill":
      return <SkillPart part={part} />;
    case "agent-step":
      return <AgentStep part={part} messageId={messageId} />;
    case "workflow-progress":
      return <AgentRoute part={part} messageId={messageId} />;
    case "agent-interrupt":
      return part.decision ? null : <Approval part={part} messageId={messageId} />;
    default:
      return null;
  }
}

export default memo(RichPart);
