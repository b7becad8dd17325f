import fc from "fast-check";
import { expect, test } from "vitest";
import { applyPatch, diff } from "./mirror";

test("a posted patch turns any value into any other", () => {
  const { value } = fc.letrec((tie) => ({
    value: fc.oneof(
      { maxDepth: 3 },
      fc.constantFrom(undefined, null, 0, 1, "a"),
      fc.array(tie("value"), { maxLength: 4 }),
      fc.dictionary(fc.constantFrom("id", "message", "value", "__proto__"), tie("value")),
    ),
  }));
  const property = fc.property(value, value, (before, after) => {
    const patch = structuredClone(diff(before, after));
    expect(applyPatch(structuredClone(before), patch)).toEqual(structuredClone(after));
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});

test("only what changed is sent, and the rest keeps its identity though the list shifts", () => {
  const shown = (id: string, text: string) => ({
    message: { id, parts: [{ output: "large" }, { text }] },
  });
  const before = [shown("a", "done"), shown("b", "Once")];
  const patch = diff(before, [shown("older", ""), shown("a", "done"), shown("b", "Once upon")]);

  const after = applyPatch(before, patch);

  expect(JSON.stringify(patch).match(/large/g)).toHaveLength(1);
  expect(after[1]).toBe(before[0]);
  expect(after[2]?.message.parts[0]).toBe(before[1]?.message.parts[0]);
});
