import { defineStrings } from "@/lib/i18n";

export const t = defineStrings({
  en: {
    resources: "Resources",
    commands: "Prompts, skills and agents",
    resource: "Resource",
    prompt: "Prompt",
    skill: "Skill",
    agent: "Agent",
    noResources: "No resources yet. The operator can add folders and MCP servers.",
    serverDown: "The MCP server {name} is unavailable.",
    preview: "Preview",
    remove: "Remove {name}",
    usePrompt: "Use prompt",
    optional: "{name} (optional)",
  },
  zh: {
    resources: "资源",
    commands: "提示词、技能和智能体",
    resource: "资源",
    prompt: "提示词",
    skill: "技能",
    agent: "智能体",
    noResources: "暂无资源。管理员可以添加文件夹和 MCP 服务器。",
    serverDown: "MCP 服务器 {name} 不可用。",
    preview: "预览",
    remove: "移除 {name}",
    usePrompt: "使用提示词",
    optional: "{name}（可选）",
  },
});
