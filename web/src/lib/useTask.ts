import { useState } from "react";

/** Tracks one user-started operation, so that its controls can wait and show why it failed. */
export function useTask() {
  const [busy, setBusy] = useState(false);
  const [error, setError] = useState<string>();

  async function run(operation: () => Promise<unknown>): Promise<void> {
    setBusy(true);
    setError(undefined);
    try {
      await operation();
    } catch (failure) {
      setError(messageOf(failure));
    } finally {
      setBusy(false);
    }
  }

  return { busy, error, run };
}

export function messageOf(failure: unknown): string {
  return failure instanceof Error ? failure.message : String(failure);
}
