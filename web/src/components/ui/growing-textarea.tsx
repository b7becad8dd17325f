import { clsx } from "clsx";
import type { ComponentProps } from "react";

/** A bare textarea as tall as its text: a hidden copy sizes it, so no layout is read back. */
export function GrowingTextarea({ className, ...props }: ComponentProps<"textarea">) {
  const shared = clsx("wrap-anywhere whitespace-pre-wrap leading-relaxed", className);
  return (
    <div
      data-text={`${props.value} `}
      className={clsx(
        shared,
        "relative overflow-hidden after:invisible after:block after:content-[attr(data-text)]",
      )}
    >
      <textarea
        dir="auto"
        className={clsx(
          shared,
          "absolute inset-0 size-full resize-none outline-none placeholder:text-muted-foreground",
        )}
        {...props}
      />
    </div>
  );
}
