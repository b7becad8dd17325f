/**
 * Works through one conversation's outbox in order, and pulls.
 *
 * Tabs do not lock each other out. Two may deliver the same entry, which the server applies once,
 * and each checks the cursor again in the transaction that stores a page.
 */
import { ApiError } from "@/api/errors";
import { readRecord } from "@/store/branch";
import { readRow } from "@/store/conversation-index";
import type { Transaction } from "@/store/database";
import { BATCH } from "@/store/push-back";
import type { ConversationRow, Header, MessageRecord, Send } from "@/store/records";
import { refuseSend } from "@/store/turns";
import type { Engine } from "../engine";
import { noteMissing } from "../restore/thread";
import { oneAtATime, retryDelay } from "../tasks";
import { exchange, pullNewest, register } from "./exchange";

const DEBOUNCE_MS = 400;

export class Lane {
  failure?: ApiError;
  private wantsPull = false;
  private failures = 0;
  private cancelTimer?: () => void;
  /** A send that was turned down, and gets one more try after a whole sync. */
  private doubted?: { replyId: string; hasSynced: boolean };

  constructor(
    private readonly engine: Engine,
    private readonly id: string,
  ) {}

  sync(): Promise<void> {
    this.wantsPull = true;
    return this.run();
  }

  syncSoon(): void {
    this.syncAfter(DEBOUNCE_MS);
  }

  readonly run = oneAtATime(async () => {
    try {
      while (await this.step()) this.setFailure(undefined);
      this.setFailure(undefined);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      if (error.isConversationMissing) return noteMissing(this.engine, this.id);
      this.setFailure(error);
      this.syncAfter(Math.max(retryDelay(this.failures++), error.retryAfterMs));
      throw error;
    }
  });

  /** Returns whether there may be more to do. */
  private async step(): Promise<boolean> {
    const { connection, replica, replies } = this.engine;
    if (!connection.isConfirmed || !connection.isUsable) return false;
    const next = await replica.read((tx, header) => readNext(tx, header, this.id));
    if (!next) return false;
    const { row, outbox, question } = next;
    const [head] = outbox;
    replies.resume(row);

    const isSynced = row.storage === "synced" && row.registration === "registered";
    const mustSyncFirst = isSynced && this.doubted?.hasSynced === false;
    const waitsForReply = row.pendingReplies.some((r) => r.questionId === question?.parentKey);
    if (head?.kind === "send" && !waitsForReply && !mustSyncFirst) {
      await this.send(row, head, question);
      return true;
    }
    const hasChanges = head !== undefined && head.kind !== "send";
    if (!hasChanges && !(isSynced && (this.wantsPull || mustSyncFirst))) return false;

    if (row.registration === "new") await register(this.engine, row);
    const hasNothingYet = isSynced && row.syncedCursor === 0 && row.activeLeafId === null;
    if (hasNothingYet) await pullNewest(this.engine, this.id);
    // Cleared before the request, so that a hint which comes during it causes another.
    this.wantsPull = false;
    if (!(await exchange(this.engine, row, outbox))) this.wantsPull = true;
    else if (this.doubted) this.doubted.hasSynced = true;
    return true;
  }

  private async send(row: ConversationRow, send: Send, question?: MessageRecord): Promise<void> {
    const { replica, replies } = this.engine;
    const { replyId } = send;
    const refuse = (reason: string) =>
      replica.change(this.id, (tree) => refuseSend(tree, replyId, reason));
    // Its record is damaged.
    if (!question) return refuse("");
    try {
      await replies.ask(row, send, question.message);
    } catch (error) {
      if (!(error instanceof ApiError)) throw error;
      // History may have lost the parent to a restore, or have the question's tombstone.
      const syncMayHelp =
        row.storage === "synced" &&
        row.registration === "registered" &&
        [400, 409].includes(error.status);
      if (syncMayHelp && this.doubted?.replyId !== replyId) {
        this.doubted = { replyId, hasSynced: false };
        return;
      }
      if (!syncMayHelp && !error.isRefusal) throw error;
      if (!question.isUnsent) replies.showRefusal(this.id, send, error.message);
      await refuse(error.message);
    }
  }

  private syncAfter(delayMs: number): void {
    this.cancelTimer?.();
    this.cancelTimer = this.engine.tasks.later(delayMs, () => this.sync());
  }

  private setFailure(failure: ApiError | undefined): void {
    if (!failure) this.failures = 0;
    if (failure === this.failure) return;
    this.failure = failure;
    this.engine.view.publish();
  }
}

/** Undefined for a conversation that is deleted or stranded. */
async function readNext(tx: Transaction, header: Header, id: string) {
  const [row, outbox] = await Promise.all([
    readRow(tx, id),
    tx.list("outbox", [id], { limit: BATCH.count }),
  ]);
  if (row?.ownerId !== header.ownerId || row.registration === "missing") return undefined;
  const [head] = outbox;
  const question = head?.kind === "send" ? await readRecord(tx, id, head.messageId) : undefined;
  return { row, outbox, question };
}
