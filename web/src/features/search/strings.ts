import { defineStrings } from "@/lib/i18n";

export const t = defineStrings({
  en: {
    search: "Search chats",
    close: "Close",
    recent: "Recent chats",
    results: "Results: {count}",
    searching: "Searching…",
    nothing: "Nothing found.",
    localOnly: "Searching this device’s copy. Chats open as a preview.",
    back: "Back to results",
    notCached: "This device holds none of this chat’s messages.",
  },
  zh: {
    search: "搜索对话",
    close: "关闭",
    recent: "最近的对话",
    results: "{count} 条结果",
    searching: "正在搜索…",
    nothing: "没有找到结果。",
    localOnly: "正在搜索此设备上的副本，对话将以预览方式打开。",
    back: "返回搜索结果",
    notCached: "此设备上没有该对话的消息。",
  },
});
