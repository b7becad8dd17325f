/** The `@word` or `/word` that is being typed. */
export interface Mention {
  trigger: "@" | "/";
  query: string;
  start: number;
  end: number;
}

const MAX_LENGTH = 200;
// Chinese has no spaces, so a trigger may follow anything but the characters of an address or path.
const AT_THE_END = /(?<![\w.:/~<@-])([@/])([^\s@]*)$/;

export function mentionBefore(caret: number, text: string): Mention | undefined {
  const [whole, trigger, query = ""] =
    AT_THE_END.exec(text.slice(Math.max(caret - MAX_LENGTH, 0), caret)) ?? [];
  if (!whole) return undefined;
  return { trigger: trigger === "@" ? "@" : "/", query, start: caret - whole.length, end: caret };
}

/** The text with the mention spelled out, and the place for the caret. */
export function completeMention(text: string, mention: Mention, name: string) {
  const head = `${text.slice(0, mention.start)}${mention.trigger}${name} `;
  return { text: head + text.slice(mention.end).replace(/^ /, ""), caret: head.length };
}
