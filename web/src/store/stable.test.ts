import { expect, test } from "vitest";
import type { Message } from "@/api/message";
import vectors from "../../../tests/vectors/stable-projection.json";
import { keptProjection, stableProjection } from "./stable";
import { message } from "./test-support";

test.each(vectors.cases)("$name", ({ message, stable }) => {
  const projected = stableProjection({ ...vectors.base, ...message } as Message);
  expect(projected).toEqual(stable && { ...vectors.base, ...stable });
});

test("Keep closes open text and artifacts, and drops a tool call that never ran", () => {
  const kept = keptProjection({
    ...message("r", "q"),
    parts: [
      { type: "tool", toolCallId: "a", toolName: "clock", status: "pending" },
      { type: "text", text: "Once upon", status: "streaming" },
    ],
    artifacts: [{ id: "a", kind: "code", title: "a.py", text: "def", status: "streaming" }],
  });
  expect(kept?.parts).toEqual([{ type: "text", text: "Once upon" }]);
  expect(kept?.artifacts).toEqual([{ id: "a", kind: "code", title: "a.py", text: "def" }]);
});
