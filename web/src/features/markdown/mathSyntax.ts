import type { TokenizerExtension } from "marked";

export interface MathToken {
  type: "math";
  raw: string;
  tex: string;
  display: boolean;
}

const DISPLAY = String.raw`\$\$(?<dollars>(?:[^$\\]|\\[^])+)\$\$|\\\[(?<brackets>[^]+?)\\\]`;

// Prices stay text: a formula hugs both of its dollar signs, and no digit follows the second.
const DOLLARS = String.raw`\$(?!\s)(?<dollar>(?:[^$\\\n\x60]|\\.)+)(?<![\s(/-])\$(?!\w)`;
const PARENTHESES = String.raw`\\\((?<parentheses>[^]+?)\\\)`;

const BLOCK = new RegExp(String.raw`^ {0,3}(?:${DISPLAY})[ \t]*(?:\n|$)`);
const INLINE = new RegExp(`^(?:${DISPLAY}|${DOLLARS}|${PARENTHESES})`);

function readMath(pattern: RegExp, source: string): MathToken | undefined {
  const match = pattern.exec(source);
  if (!match?.groups) return undefined;
  const { dollars, brackets, dollar, parentheses } = match.groups;
  const displayed = dollars ?? brackets;
  const tex = displayed ?? dollar ?? parentheses ?? "";
  return { type: "math", raw: match[0], tex: tex.trim(), display: displayed !== undefined };
}

export const mathSyntax: TokenizerExtension[] = [
  {
    name: "math",
    level: "block",
    start: (source) => source.search(/(?<=\n)(?:\$\$|\\\[)\n/),
    tokenizer: (source) => readMath(BLOCK, source),
  },
  {
    name: "math",
    level: "inline",
    start: (source) => source.search(/\$|\\[([]/),
    tokenizer: (source) => readMath(INLINE, source),
  },
];
