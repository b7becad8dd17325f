import { expect, test } from "vitest";
import { defineStrings, pickLanguage } from "./i18n";

test.each([
  [["zh-CN", "en"], "zh"],
  [["en-GB", "zh"], "en"],
  [["fr", "zh-Hans"], "zh"],
  [["fr"], "en"],
  [[], "en"],
])("the browser's languages %j give %s", (preferred, expected) => {
  expect(pickLanguage(preferred)).toBe(expected);
});

test("a value is inserted as it is, even when it looks like a placeholder", () => {
  const t = defineStrings({ en: { ask: "Delete {title}?" }, zh: { ask: "Delete {title}?" } });
  expect(t("ask", { title: "$& {title}" })).toBe("Delete $& {title}?");
});
