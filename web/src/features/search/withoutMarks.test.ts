import { expect, test } from "vitest";
import { withoutMarks } from "./withoutMarks";

test.each([
  ["## Costs A **bold**, *slanted* `call()`", "Costs A bold, slanted call()"],
  ["See [the list](https://example.com/a). - [x] Done", "See the list. Done"],
  ["…ice** first ```python x = 1 ``` and **the…", "…ice first x = 1 and the…"],
  ["| Plan | Price | |---|--:| | Basic |", "| Plan | Price | Basic |"],
  ["这是**重点**内容", "这是重点内容"],
])("%s loses its marks", (snippet, plain) => {
  expect(withoutMarks(snippet).replace(/ +/g, " ").trim()).toBe(plain);
});

test.each(["2 * 3 * 4", "a ** b, x**2 + y**2", "def __init__(*args, **kwargs) # C#", "f[0](x)"])(
  "%s stays as written",
  (snippet) => expect(withoutMarks(snippet)).toBe(snippet),
);
