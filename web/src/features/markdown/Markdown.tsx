import { clsx } from "clsx";
import { memo, useMemo, useState } from "react";
import { renderNode } from "./nodes";
import { createStreamParser, type Node, parse } from "./parse";
import "./markdown.css";

const Block = memo(({ node }: { node: Node }) => renderNode(node));

interface MarkdownProps {
  text: string;
  streaming?: boolean;
  className?: string;
}

export const Markdown = memo(({ text, streaming, className }: MarkdownProps) => {
  const [parseStream] = useState(createStreamParser);
  // Finished text is read whole, since a link's definition may come long after its use.
  const blocks = useMemo(
    () => (streaming ? parseStream(text) : parse(text)),
    [text, streaming, parseStream],
  );
  return (
    <div className={clsx("markdown", className)}>
      {blocks.map((node, position) => (
        // biome-ignore lint/suspicious/noArrayIndexKey: blocks are only ever appended
        <Block key={position} node={node} />
      ))}
    </div>
  );
});
