/** Step 3 of a restore: the server confirms the open thread, or supplies it if there is no copy. */
import { ApiError } from "@/api/errors";
import type { Message } from "@/api/message";
import type { ThreadMemory } from "@/api/wire";
import { unansweredQuestion } from "@/state/selectors";
import { newRow } from "@/store/conversation-index";
import { adoptStorage } from "@/store/push-back";
import { notePending } from "@/store/turns";
import { pullNewest } from "../delivery/exchange";
import type { Engine } from "../engine";
import type { OpenThread } from "../view/open-thread";

/** Returns whether the model's memory answered. It throws if that failed. */
export async function confirmThread(engine: Engine, thread: OpenThread): Promise<boolean> {
  const { id, standing } = thread;
  if (id === null) return false;
  if (standing.row?.registration === "new" || standing.conversation?.stranded === "other-owner") {
    thread.isCatchingUp = false;
    thread.setStatus("ready");
    return false;
  }
  try {
    const memory = await engine.gateway.thread(id, !needsContext(thread, standing.row?.storage));
    await ensureListed(engine, thread, memory);
    await supply(engine, thread, memory);
    engine.tasks.spawn(catchUp(engine, thread, memory.runningReplyId));
    return true;
  } catch (error) {
    if (!(error instanceof ApiError && error.isConversationMissing)) {
      thread.failToLoad();
      throw error;
    }
    await noteMissing(engine, id);
    if (thread.status !== "ready") await engine.view.leave(thread);
    return false;
  }
}

/** With no thread to confirm, asks after another one to learn whether ThreadState is back. */
export async function probeMemory(engine: Engine): Promise<void> {
  const { ownerId } = engine.replica;
  const row = engine.sidebar.rows.find(
    (r) => r.registration === "registered" && r.ownerId === ownerId,
  );
  await (row && engine.gateway.thread(row.id, true))?.catch((error: ApiError) => {
    if (!error.isConversationMissing) throw error;
  });
}

/** A 404 is no proof of deletion: unless the list reports one, the chat is kept, to be recovered. */
export async function noteMissing(engine: Engine, id: string): Promise<void> {
  if (!(await engine.connection.list())) return;
  await engine.replica.change(id, async (tree) => tree.update({ registration: "missing" }));
}

/** Picks up a reply that another device asked for, if the thread on screen is waiting for one. */
export async function joinRunningReply(engine: Engine, id: string, knownReplyId?: string | null) {
  const state = engine.state.getState();
  const question = state.thread.id === id ? unansweredQuestion(state) : undefined;
  if (question?.state !== "stored" || knownReplyId === null) return;
  const replyId = knownReplyId ?? (await engine.gateway.thread(id, true)).runningReplyId;
  if (!replyId || engine.replies.isKnown(replyId)) return;
  await engine.replica.change(id, async (tree) => {
    notePending(tree, { replyId, questionId: question.message.id });
  });
}

function needsContext(thread: OpenThread, storage?: "synced" | "device"): boolean {
  return storage === "device" && (thread.status !== "ready" || thread.isPartial);
}

/** A link may name a chat far down the list, and a missing one may have been recovered. */
async function ensureListed(engine: Engine, thread: OpenThread, memory: ThreadMemory) {
  if (thread.standing.row?.registration === "registered") return;
  const summary = await engine.gateway.get(memory.conversationId);
  await engine.replica.change(
    summary.id,
    async (tree) => {
      tree.update({ registration: "registered" });
      await adoptStorage(tree, summary);
    },
    (ownerId) => newRow(summary, ownerId, "registered"),
  );
  await thread.refresh();
}

/** Without a local copy: History's newest messages or, failing those, the model's bounded text. */
async function supply(engine: Engine, thread: OpenThread, memory: ThreadMemory): Promise<void> {
  const id = memory.conversationId;
  const hasCopy = thread.status === "ready";
  if (!hasCopy && memory.storage === "synced") {
    await pullNewest(engine, id).catch((error) => {
      if (!(error instanceof ApiError) || error.code !== "CHAT_HISTORY_UNAVAILABLE") throw error;
    });
    await thread.refresh();
  }
  if (needsContext(thread, memory.storage) || thread.status !== "ready") {
    const lacksText = memory.restored && memory.messages.length === 0;
    const { messages } = lacksText ? await engine.gateway.thread(id, false) : memory;
    const createdAt = thread.standing.row?.lastActiveAt ?? engine.timestamp();
    thread.context = messages.map(
      ({ text, ...message }): Message => ({
        ...message,
        createdAt,
        parts: [{ type: "text", text }],
      }),
    );
  }
  thread.setStatus("ready");
}

async function catchUp(engine: Engine, thread: OpenThread, runningReplyId: string | null) {
  const id = thread.id as string;
  thread.hasAskedToSync = true;
  await engine.delivery.sync(id).finally(async () => {
    await thread.refresh();
    thread.isCatchingUp = false;
  });
  await joinRunningReply(engine, id, runningReplyId);
}
