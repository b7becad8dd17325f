/** A long-lived request, and the lease that limits how many of them a browser holds. */
import type { Attachment } from "@/api/message";
import type { Transaction } from "@/store/database";
import type { Engine } from "../engine";
import type { Tasks } from "../tasks";

// The gateway pings a quiet stream, so this much silence means that the connection is dead.
const SILENCE_LIMIT_MS = 45_000;
const SLOWEST_UPLOAD_BYTES_PER_MS = 20;

// HTTP/1.1 gives all tabs six connections between them, and the other requests need some.
const MOST_STREAMS = 3;
const LEASE_MS = 15_000;

export class Line {
  private readonly controller = new AbortController();
  readonly signal = this.controller.signal;
  private cancelTimer?: () => void;

  /** `uploads` are sent before anything can be heard. */
  constructor(
    private readonly tasks: Tasks,
    uploads: Attachment[] = [],
  ) {
    const bytes = uploads.reduce((sum, { size }) => sum + size, 0);
    this.heard(bytes / SLOWEST_UPLOAD_BYTES_PER_MS);
    tasks.closed.addEventListener("abort", () => this.close(), { signal: this.signal });
  }

  heard(extraMs = 0): void {
    this.cancelTimer?.();
    this.cancelTimer = this.tasks.later(SILENCE_LIMIT_MS + extraMs, () => this.close());
  }

  close(): void {
    this.cancelTimer?.();
    this.controller.abort();
  }
}

/**
 * Takes one of the browser's leases until the line closes, and returns whether there was one.
 * They are kept in the store, since Web Locks need a secure context; a closed tab's expire.
 */
export async function leaseStream(engine: Engine, line: Line): Promise<boolean> {
  const { environment, replica, tasks } = engine;
  const id = engine.newId();
  const take = () => replica.writeQuietly((tx) => takeLease(tx, id, environment.clock.now()));
  const release = () =>
    tasks.spawn(replica.writeQuietly(async (tx) => tx.delete("stream-leases", [id])));
  const renew = async () => {
    if (line.signal.aborted) return;
    tasks.later(LEASE_MS / 3, renew);
    await take();
  };

  if (!(await take())) return false;
  if (line.signal.aborted) release();
  else line.signal.addEventListener("abort", release);
  tasks.later(LEASE_MS / 3, renew);
  return true;
}

async function takeLease(tx: Transaction, id: string, now: number): Promise<boolean> {
  const others = (await tx.list("stream-leases", [])).filter((lease) => lease.id !== id);
  const expired = others.filter(({ expiresAt }) => expiresAt <= now);
  for (const lease of expired) tx.delete("stream-leases", [lease.id]);
  if (others.length - expired.length >= MOST_STREAMS) return false;
  tx.put("stream-leases", { id, expiresAt: now + LEASE_MS });
  return true;
}
