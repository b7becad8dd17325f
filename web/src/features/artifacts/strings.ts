import { defineStrings } from "@/lib/i18n";

export const t = defineStrings({
  en: {
    untitled: "Untitled",
    document: "Document",
    writing: "Writing…",
    unfinished: "Not finished",
    download: "Download",
  },
  zh: {
    untitled: "未命名",
    document: "文档",
    writing: "正在撰写…",
    unfinished: "未完成",
    download: "下载",
  },
});
