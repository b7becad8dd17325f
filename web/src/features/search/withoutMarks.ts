/** Only what is unmistakably Markdown, so that `2 * 3`, `a ** b` and `__init__` stay as written. */
const MARKS: [pattern: RegExp, replacement: string][] = [
  [/(?<=^|\s|…)(```[\w+#-]*|#{2,6}|[-*] \[[ x]\]|\$\$)(?=\s|$)/g, ""],
  [/^# /, ""],
  [/\| \|( ?:?-+:? ?\|)+ \|/g, "|"],
  [/!?\[([^\]]+)\]\((https?|mailto):[^\s)]*\)?/g, "$1"],
  [/(?<![\w*])(\*\*|~~|\*|`)(?=[^\s*])(.+?)(?<=\S)\1(?!\w)/g, "$2"],
  // The other half of the pair is outside the snippet.
  [/(?<=^|\s)\*\*(?=\p{L}[^*]*…$)|(?<=^…[^*]*\p{L})\*\*(?!\w)/gu, ""],
];

/** A snippet is cut from a message and put on one line, so it can no longer be parsed. */
export function withoutMarks(snippet: string): string {
  return MARKS.reduce((text, [pattern, kept]) => text.replace(pattern, kept), snippet);
}
