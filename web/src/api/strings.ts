import { defineStrings } from "@/lib/i18n";

export const t = defineStrings({
  en: {
    unreachable: "The server cannot be reached.",
    status: "The server answered with status {status}.",
  },
  zh: {
    unreachable: "无法连接服务器。",
    status: "服务器返回了状态码 {status}。",
  },
});
