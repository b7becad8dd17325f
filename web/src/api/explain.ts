import { language } from "@/lib/i18n";

const CHINESE_BY_CODE: Record<string, string> = {
  INTERNAL_ERROR: "服务器出错了",
  INVALID_CONVERSATION_REQUEST: "请求的内容无效",
  UNAUTHENTICATED: "尚未登录，或登录已失效",
  FORBIDDEN: "不允许此操作",
  NOT_FOUND: "找不到所请求的内容",
  CONVERSATION_NOT_FOUND: "找不到此对话",
  CONVERSATION_CONFLICT: "此操作与当前状态冲突",
  LIMIT_EXCEEDED: "超出了限制",
  MODEL_UNAVAILABLE: "模型不可用",
  SERVICE_UNAVAILABLE: "服务暂时不可用",
  CONVERSATION_REGISTRY_UNAVAILABLE: "对话列表暂时不可用",
  CHAT_THREAD_HYDRATION_UNAVAILABLE: "模型的记忆暂时不可用",
  CHAT_THREAD_DELETE_UNAVAILABLE: "未能删除此对话，可以放心重试",
  CHAT_HISTORY_UNAVAILABLE: "同步的历史记录暂时不可用",
};

/** The gateway writes English. In Chinese its code is translated, and its words are the detail. */
export function explain({ code, message }: { code: string; message: string }): string {
  const summary = language === "zh" && CHINESE_BY_CODE[code];
  return summary ? `${summary}：${message}` : message;
}
