import { expect, test } from "vitest";
import { fileName } from "./fileName";

test.each([
  [{ kind: "markdown", title: "Task list" }, "Task list.md"],
  [{ kind: "markdown", title: "README.MD" }, "README.MD"],
  [{ kind: "code", title: "Sorting", language: "Python" }, "Sorting.py"],
  [{ kind: "code", title: "main.go", language: "go" }, "main.go"],
  [{ kind: "code", title: "" }, "artifact.txt"],
] as const)("%j is saved as %s", (artifact, expected) => {
  expect(fileName(artifact)).toBe(expected);
});
