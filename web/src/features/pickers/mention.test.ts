import { expect, test } from "vitest";
import { completeMention, mentionBefore } from "./mention";

test.each([
  ["@", "@", ""],
  ["compare @docs/pl", "@", "docs/pl"],
  ["请看@计划", "@", "计划"],
  ["/tra", "/", "tra"],
  ["one\n/code", "/", "code"],
])("%j is a mention", (text, trigger, query) => {
  expect(mentionBefore(text.length, text)).toMatchObject({ trigger, query });
});

test.each(["", "ada@example", "and/or", "https://example.org/a", "~/code", "</", "@plan.md "])(
  "%j is not",
  (text) => {
    expect(mentionBefore(text.length, text)).toBeUndefined();
  },
);

test("completing keeps the text on both sides", () => {
  const text = "compare @pl with this";
  const mention = mentionBefore(11, text);
  expect(mention && completeMention(text, mention, "plan.md")).toEqual({
    text: "compare @plan.md with this",
    caret: 17,
  });
});
