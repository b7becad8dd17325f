import { expect, test } from "vitest";
import { groupOf } from "./groups";

const now = new Date("2026-03-01T00:30");

test.each([
  ["2026-03-01T00:00", "today"],
  ["2026-03-02T09:00", "today"],
  ["2026-02-28T23:59", "yesterday"],
  ["2026-02-27T23:59", "week"],
  ["2026-02-22T00:00", "week"],
  ["2026-02-21T23:59", "month"],
  ["2025-12-31T12:00", "older"],
])("a chat last active at %s is under %s", (lastActiveAt, group) => {
  expect(groupOf({ pinned: false, lastActiveAt }, now)).toBe(group);
});

test("a pinned chat is under Pinned whatever its age", () => {
  expect(groupOf({ pinned: true, lastActiveAt: "2020-01-01T00:00" }, now)).toBe("pinned");
});
