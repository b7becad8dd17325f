import { useRef } from "react";

/** Wraps an operation so that calls made while it runs, as on every scroll event, join that run. */
export function useSingleFlight(operation: () => Promise<void>): () => Promise<void> {
  const running = useRef<Promise<void>>(undefined);
  return () => {
    running.current ??= operation().finally(() => {
      running.current = undefined;
    });
    return running.current;
  };
}
