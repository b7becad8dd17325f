/** When each conversation's outbox is delivered, and when it is pulled. */
import type { Hint } from "@/api/wire";
import { readRow } from "@/store/conversation-index";
import type { Transaction } from "@/store/database";
import { SIDEBAR_SIZE } from "@/store/first-paint";
import type { Engine } from "../engine";
import { joinRunningReply } from "../restore/thread";
import { oneAtATime } from "../tasks";
import { Lane } from "./lane";

const BACKGROUND_DELAY_MS = 400;

export class Delivery {
  private readonly lanes = new Map<string, Lane>();

  constructor(private readonly engine: Engine) {}

  /** Delivers the outbox now, without pulling. */
  deliver(id: string): void {
    this.engine.tasks.spawn(this.lane(id).run());
  }

  /** Pushes and pulls now. It throws if that fails, and tries again later by itself. */
  sync(id: string): Promise<void> {
    return this.lane(id).sync();
  }

  syncSoon(id: string): void {
    this.lane(id).syncSoon();
  }

  /** Why the conversation's outbox is held up, if it is. */
  delayOf(id: string): { reason?: string } | undefined {
    const { state } = this.engine.connection;
    const failure = this.lanes.get(id)?.failure;
    if (failure) return failure.isUnreachable ? {} : { reason: failure.message };
    return state === "online" || state === "connecting" ? undefined : {};
  }

  /** Takes up all that an earlier visit or an outage left undone. */
  async flush(): Promise<void> {
    const { replica, sidebar, tasks } = this.engine;
    const waiting = await replica.read(readWaiting);
    const awaitingReply = sidebar.rows.filter(({ pendingReplies }) => pendingReplies.length > 0);
    const ids = [...waiting.withChanges, ...awaitingReply.map(({ id }) => id)];
    for (const id of new Set(ids)) this.deliver(id);
    tasks.spawn(this.keepRecentReady());
    if (waiting.withPushBacks.length > 0) tasks.spawn(this.pushBackInTurn());
  }

  async onHint({ conversationId: id, cursor }: Hint): Promise<void> {
    const { connection, tasks, view } = this.engine;
    // The list that is on its way may be older than the hint.
    if (!connection.isConfirmed && connection.state !== "connecting") return;
    if (id === null) {
      if (await connection.list()) await this.keepRecentReady();
      return;
    }
    if (id !== view.current.id) {
      // Another tab may have it open, and will have stored the change by then.
      tasks.later(BACKGROUND_DELAY_MS, () => this.syncIfBehind(id, cursor));
    } else if (await this.syncIfBehind(id, cursor)) {
      await view.current.refresh();
      await joinRunningReply(this.engine, id);
    }
  }

  /** Hints have begun to arrive. Whatever was asked for before that may have changed since. */
  async onHintsOpen(): Promise<void> {
    const { id, hasAskedToSync } = this.engine.view.current;
    const missed = id && hasAskedToSync ? [null, id] : [null];
    await Promise.all(missed.map((conversationId) => this.onHint({ conversationId })));
  }

  /** A chat that this browser has never pulled, and is not showing, is left alone. */
  private async syncIfBehind(id: string, cursor: number | undefined): Promise<boolean> {
    const row = await this.engine.replica.read((tx) => readRow(tx, id));
    const isWanted = id === this.engine.view.current.id || row?.activeLeafId || row?.pulledActiveAt;
    if (!isWanted || row?.syncedCursor === cursor) return false;
    await this.sync(id);
    return true;
  }

  /** One at a time, so that these never crowd out what the user is waiting for. */
  private readonly keepRecentReady = oneAtATime(async () => {
    const { sidebar, view } = this.engine;
    // Each row is looked at in its turn, by when another tab may have pulled it.
    for (let position = 0; position < SIDEBAR_SIZE; position++) {
      const row = sidebar.rows[position];
      if (row?.storage !== "synced" || row.pulledActiveAt === row.lastActiveAt) continue;
      // A thread with no local copy is for step 3 to supply.
      if (row.id !== view.current.id || view.current.status === "ready") await this.sync(row.id);
    }
  });

  /** After a restore, every cached chat has a push-back. One that fails retries by itself. */
  private readonly pushBackInTurn = oneAtATime(async () => {
    const { replica, tasks } = this.engine;
    for (const id of new Set((await replica.read(readWaiting)).withPushBacks)) {
      const run = this.lane(id).run();
      tasks.spawn(run);
      await Promise.allSettled([run]);
    }
  });

  private lane(id: string): Lane {
    const lane = this.lanes.get(id) ?? new Lane(this.engine, id);
    this.lanes.set(id, lane);
    return lane;
  }
}

/** The conversation of each outbox entry. Only a push-back has a version below 0. */
async function readWaiting(tx: Transaction) {
  const keys = (await tx.keys("outbox", [])) as [string, number][];
  return {
    withChanges: keys.filter(([, version]) => version > 0).map(([id]) => id),
    withPushBacks: keys.filter(([, version]) => version < 0).map(([id]) => id),
  };
}
