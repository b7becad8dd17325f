import { Marked, type MarkedToken } from "marked";
import { type MathToken, mathSyntax } from "./mathSyntax";

export type Node = MarkedToken | MathToken;

const marked = new Marked({
  breaks: true,
  extensions: mathSyntax,
  tokenizer: {
    // With no rules for HTML, tags are read as the text that they are.
    html: () => undefined,
    tag: () => undefined,
    // A list's first dash, or a formula's "=" on its own line, would make a heading of the line above.
    lheading: () => undefined,
  },
});

export function parse(text: string): Node[] {
  return marked.lexer(text) as Node[];
}

/** The last block is still being written, and may yet join the one before it (a list's next item). */
const OPEN_BLOCKS = 2;

/**
 * Makes a parser for text that grows. It reads only the open end again, and returns the same
 * objects for the blocks before, so a token costs the same however long the reply is.
 */
export function createStreamParser(): (text: string) => Node[] {
  let closedText = "";
  let closed: Node[] = [];

  return (received) => {
    const text = received.replaceAll("\r\n", "\n");
    if (!text.startsWith(closedText)) {
      closedText = "";
      closed = [];
    }
    const fresh = parse(text.slice(closedText.length));
    const blocks = [...closed, ...fresh];

    const firstOpen = fresh.filter((block) => block.type !== "space").at(-OPEN_BLOCKS);
    const closing = firstOpen ? fresh.slice(0, fresh.indexOf(firstOpen)) : [];
    closedText += closing.map((block) => block.raw).join("");
    closed = [...closed, ...closing];
    return blocks;
  };
}
