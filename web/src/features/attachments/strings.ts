import { defineStrings } from "@/lib/i18n";

export const t = defineStrings({
  en: {
    drop: "Drop to attach",
    dropHint: "Text, code, PDF and images",
    remove: "Remove {name}",
    download: "Download {name}",
    tooLarge: "{name} was left out: a message’s files can total at most {limit}.",
    unreadable: "{name} was left out: it is a folder, or cannot be read.",
    tooMany: "A message can have at most {limit} files.",
  },
  zh: {
    drop: "松开即可添加",
    dropHint: "文本、代码、PDF 和图片",
    remove: "移除 {name}",
    download: "下载 {name}",
    tooLarge: "未添加 {name}：每条消息的附件总计不能超过 {limit}。",
    unreadable: "未添加 {name}：它是文件夹，或无法读取。",
    tooMany: "每条消息最多可附带 {limit} 个文件。",
  },
});
