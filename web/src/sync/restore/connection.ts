/** The three steps of a restore, and the one state that says how far the server can be relied on. */
import { ApiError } from "@/api/errors";
import { INITIAL_STATE } from "@/state/initial";
import type { Connection as ConnectionState } from "@/state/types";
import { conversationToOpen } from "@/store/first-paint";
import { updateHeader } from "@/store/header";
import type { Engine } from "../engine";
import { oneAtATime, retryDelay } from "../tasks";
import { listChanges } from "./list";
import { confirmThread, probeMemory } from "./thread";

export class Connection {
  /** Whether the server has named this tab's owner since the store was painted. */
  isConfirmed = false;
  private failures = 0;
  private cancelRetry?: () => void;

  constructor(private readonly engine: Engine) {}

  get state(): ConnectionState {
    return this.engine.state.getState().connection;
  }

  /** Whether requests other than the list are worth making. */
  get isUsable(): boolean {
    return this.state === "online" || this.state === "offline";
  }

  /** Step 1. It resolves once the store is painted, and leaves steps 2 and 3 running. */
  async start(addressedId: string | null): Promise<void> {
    const { replica, sidebar, tasks, view } = this.engine;
    const id = await replica.read(async (_, header) => conversationToOpen(header, addressedId));
    await Promise.all([sidebar.refresh(), view.show(id)]);
    tasks.spawn(this.reconnect());
  }

  /** The store changed hands, so nothing that this tab holds may stay on screen. */
  readonly restart = oneAtATime(async () => {
    const { replica, replies, search, sidebar, state, view } = this.engine;
    const openId = view.current.id;
    this.isConfirmed = false;
    for (const part of [replies, search, sidebar, view]) part.reset();
    replica.forgetOwner();
    state.setState(INITIAL_STATE);
    await this.start(openId);
  });

  /** Steps 2 and 3, then the outbox. It never fails: the outcome is the new state. */
  readonly reconnect = oneAtATime(async () => {
    const { delivery, tasks } = this.engine;
    this.cancelRetry?.();
    this.cancelRetry = undefined;
    if (!(await this.list())) return;
    // A page that was offline or read-only stays so until the thread is confirmed too.
    if (this.state === "connecting" || this.state === "signed-out") this.enter("online");
    if (this.isUsable) tasks.spawn(delivery.flush());
    const wasReadOnly = this.state === "read-only";
    try {
      const isMemoryUp = await confirmThread(this.engine, this.engine.view.current);
      if (wasReadOnly && !isMemoryUp) await probeMemory(this.engine);
      this.failures = 0;
      this.enter("online");
    } catch (error) {
      this.threadFailed(error);
    }
    if (wasReadOnly && this.isUsable) tasks.spawn(delivery.flush());
  });

  /** Step 2 by itself. Returns whether it succeeded. */
  async list(): Promise<boolean> {
    try {
      await this.listAlone();
      return true;
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      const hasDropped = this.isConfirmed && error.isUnreachable && this.state !== "read-only";
      if (error.status === 401) await this.signOut();
      else this.fail(hasDropped ? "offline" : "read-only");
      this.engine.view.current.failToLoad();
      return false;
    }
  }

  /** Step 3 failed. The display stays. */
  threadFailed(error: unknown): void {
    if (!(error instanceof ApiError)) throw error;
    this.fail(error.isAuthorityDown ? "read-only" : "offline");
  }

  /** Any other request failed. */
  report(error: ApiError): void {
    if (error.isAuthorityDown && this.state !== "signed-out") this.fail("read-only");
    else if (error.isUnreachable && this.isUsable) this.fail("offline");
    // The cookie may be gone, or be someone else's. Only the list can tell.
    else if (error.status === 401 || error.status === 409) this.retryLater();
  }

  private readonly listAlone = oneAtATime(() => listChanges(this.engine));

  private async signOut(): Promise<void> {
    this.isConfirmed = false;
    if (this.state === "signed-out") return;
    await this.engine.replica.write((tx) => updateHeader(tx, { isHidden: true }));
    this.enter("signed-out");
  }

  private fail(state: "offline" | "read-only"): void {
    this.enter(state);
    this.retryLater();
  }

  private retryLater(): void {
    this.cancelRetry ??= this.engine.tasks.later(retryDelay(this.failures++), this.reconnect);
  }

  private enter(connection: ConnectionState): void {
    if (connection === this.state) return;
    this.engine.state.setState({ connection });
    this.engine.view.publish();
  }
}
