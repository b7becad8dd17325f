import { defineStrings } from "@/lib/i18n";

export const t = defineStrings({
  en: { updated: "A new version of Threadkeep is ready.", reload: "Reload" },
  zh: { updated: "Threadkeep 的新版本已就绪。", reload: "重新加载" },
});
