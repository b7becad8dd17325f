import { defineStrings } from "@/lib/i18n";

export const t = defineStrings({
  en: {
    copyCode: "Copy code",
    plainText: "text",
    loadImage: "Load image from {host}",
    done: "Done",
    notDone: "Not done",
  },
  zh: {
    copyCode: "复制代码",
    plainText: "文本",
    loadImage: "从 {host} 加载图片",
    done: "已完成",
    notDone: "未完成",
  },
});
