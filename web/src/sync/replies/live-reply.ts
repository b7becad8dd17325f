/** Reads one reply's stream, across breaks and pauses, and stores what it comes to. */
import { ApiError } from "@/api/errors";
import { ReplyFold } from "@/api/reply-events";
import { serverEvents } from "@/api/server-events";
import { emptyReply, type UnstoredReply } from "@/state/compose";
import type { PendingReply } from "@/store/records";
import { stableProjection } from "@/store/stable";
import { settleReply } from "@/store/turns";
import type { Engine } from "../engine";
import { noteMissing } from "../restore/thread";
import { t } from "../strings";
import { oneAtATime, retryDelay } from "../tasks";
import { Line, leaseStream } from "./line";

const SLOWEST_POLL_MS = 2000;

interface OpenStream {
  response: Response;
  line: Line;
}

export class LiveReply {
  /** Whether it has ended, and the store knows. Only then does the page show how it ended. */
  isSettled = false;
  isSetAside = false;
  private readonly fold: ReplyFold;
  private lastEventId?: string;
  private sent?: OpenStream;
  private line?: Line;
  private isClosed = false;
  /** Reads in a row that brought nothing new. Each makes the next one wait longer. */
  private fruitlessReads = 0;
  private cancelTimer?: () => void;

  constructor(
    private readonly engine: Engine,
    readonly conversationId: string,
    readonly pending: PendingReply,
  ) {
    this.fold = new ReplyFold(emptyReply(pending, engine.timestamp()));
  }

  get shown(): UnstoredReply {
    const { message, outcome, errorText: reason } = this.fold;
    const isShownAsEnded = outcome === "paused" || this.isSettled;
    const state = outcome !== "finished" && isShownAsEnded ? outcome : "streaming";
    return { message, state, reason, isSetAside: this.isSetAside };
  }

  /** Reads on from the last event: from the response to its send, if that is given. */
  read(sent?: OpenStream): void {
    this.sent ??= sent;
    this.engine.tasks.spawn(this.readOnce());
  }

  refuse(reason: string): void {
    this.fold.apply({ type: "error", errorText: reason });
    this.isSettled = true;
  }

  close(): void {
    this.isClosed = true;
    this.line?.close();
  }

  /** It was picked up from another device, and proves to answer some other question. */
  private get isForeign(): boolean {
    return this.fold.message.parentId !== this.pending.questionId;
  }

  private readonly readOnce = oneAtATime(async () => {
    this.cancelTimer?.();
    if (this.isClosed || this.fold.hasEnded) return;
    try {
      const isDone = await this.consume();
      if (this.isClosed) return;
      if (this.fold.hasEnded || this.isForeign) await this.settle();
      // A pause ends the stream. A decision, here or elsewhere, has it read again.
      else if (!(isDone && this.fold.outcome === "paused")) this.readLater();
    } catch (error) {
      if (this.isClosed) return;
      if (error instanceof ApiError && error.isConversationMissing) {
        this.fold.apply({ type: "error", errorText: t("replyLost") });
        await this.settle();
        return noteMissing(this.engine, this.conversationId);
      }
      this.readLater();
      throw error;
    }
  });

  /** Returns whether the server said that it had sent all there was. */
  private async consume(): Promise<boolean> {
    const { gateway, tasks, view } = this.engine;
    const { sent } = this;
    const line = sent?.line ?? new Line(tasks);
    this.sent = undefined;
    this.line = line;
    const leasing = leaseStream(this.engine, line);
    // The run belongs to the server, so a send with no lease can hang up and poll instead.
    if (sent) tasks.spawn(leasing.then((isLeased) => isLeased || line.close()));
    try {
      const query = { replyId: this.pending.replyId, follow: sent ? true : await leasing };
      const response =
        sent?.response ??
        (await gateway.stream(this.conversationId, query, this.lastEventId, line.signal));
      if (response.status === 204) this.fold.apply({ type: "error", errorText: t("replyLost") });
      let isDone = false;
      for await (const events of serverEvents(response)) {
        line.heard();
        if (events.length === 0) continue;
        this.fruitlessReads = 0;
        for (const { id, data } of events) {
          this.lastEventId = id ?? this.lastEventId;
          if (data === "[DONE]") isDone = true;
          else this.fold.apply(JSON.parse(data));
        }
        if (this.isForeign) break;
        if (view.current.id === this.conversationId) view.publish();
      }
      return isDone;
    } finally {
      line.close();
    }
  }

  private async settle(): Promise<void> {
    const { delivery, replica, replies, view } = this.engine;
    const { fold, conversationId } = this;
    const isFinished = fold.outcome === "finished";
    const stable = isFinished ? stableProjection(fold.message) : null;
    if (isFinished && !stable) fold.apply({ type: "error", errorText: t("emptyReply") });

    const newId = () => this.engine.newId();
    await replica.change(conversationId, (tree) => settleReply(tree, this.pending, stable, newId));
    delivery.deliver(conversationId);
    delivery.syncSoon(conversationId);
    // The stored message must be on screen before this one leaves it.
    await view.current.refresh();
    this.isSettled = true;
    if (!stable && !this.isForeign) return view.publish();
    const notes = fold.message.parts.filter(({ type }) => type === "thread-memory-status");
    replies.retire(this, notes);
  }

  private readLater(): void {
    const delayMs = Math.min(retryDelay(this.fruitlessReads++), SLOWEST_POLL_MS);
    this.cancelTimer = this.engine.tasks.later(delayMs, this.readOnce);
  }
}
