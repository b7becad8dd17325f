import { render } from "katex";
import { useLayoutEffect, useRef } from "react";
import "katex/dist/katex.css";

/** In ems. Without it, one `\rule` could cover the page. */
const LARGEST_SIZE = 20;

export default function Formula({ tex, display }: { tex: string; display: boolean }) {
  const ref = useRef<HTMLSpanElement>(null);

  useLayoutEffect(() => {
    if (!ref.current) return;
    render(tex, ref.current, {
      displayMode: display,
      maxSize: LARGEST_SIZE,
      strict: false,
      throwOnError: false,
      errorColor: "var(--color-destructive)",
    });
  }, [tex, display]);

  return display ? (
    <span ref={ref} tabIndex={0} className="block overflow-x-auto overflow-y-hidden" />
  ) : (
    <span ref={ref} />
  );
}
