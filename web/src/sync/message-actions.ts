/** What the user can do to the open thread. Each change is stored, shown, and then delivered. */
import { type Attachment, type Message, textOf } from "@/api/message";
import { isReadOnly, runningReply } from "@/state/selectors";
import type { ChatActions, Question } from "@/state/types";
import { BranchReader } from "@/store/branch";
import { newRow } from "@/store/conversation-index";
import { deleteMessages, editText, keepReply, switchBranch } from "@/store/edits";
import { select } from "@/store/header";
import type { MessageRecord } from "@/store/records";
import { keptProjection } from "@/store/stable";
import type { Tree } from "@/store/tree";
import { queueQuestion, queueRegeneration } from "@/store/turns";
import { readAttachment } from "./attachments";
import type { Engine } from "./engine";
import type { OpenThread } from "./open-thread";
import { t } from "./strings";
import { inOrder } from "./tasks";

const TITLE_LENGTH = 60;

type Upload = Omit<Attachment, "id" | "size"> & { content: Blob };

export function messageActions(engine: Engine) {
  const { connection, delivery, gateway, replica, replies, state, tasks, view } = engine;
  const newId = () => engine.newId();
  // Each action starts from the screen that the one before it left.
  const enqueue = inOrder();

  function act(action: (thread: OpenThread) => Promise<void>): Promise<void> {
    view.current.isInUse = true;
    return enqueue(async () => {
      const thread = view.current;
      await thread.loaded();
      if (isReadOnly(state.getState())) throw new Error(t("readOnly"));
      if (thread.status === "failed") throw new Error(t("notRestored"));
      if (thread.standing.conversation?.stranded) throw new Error(t("stranded"));
      thread.isCatchingUp = false;
      await action(thread);
      await thread.refresh();
    });
  }

  async function change(thread: OpenThread, work: (tree: Tree) => Promise<void>): Promise<string> {
    const { id } = thread;
    const isStored = id && (await replica.change(id, (tree) => work(tree).then(() => true)));
    if (!isStored) throw new Error(t("chatGone"));
    return id;
  }

  function edit(work: (tree: Tree, thread: OpenThread) => Promise<void>): Promise<void> {
    return act(async (thread) =>
      delivery.syncSoon(await change(thread, (tree) => work(tree, thread))),
    );
  }

  /** Makes a question, and returns the work that stores it with its files and queues its send. */
  function asking(question: Omit<Question, "files">, uploads: Upload[]) {
    const { text, context, model } = question;
    const files = uploads.map((upload) => ({ ...upload, id: newId(), size: upload.content.size }));
    const message: Message = {
      id: newId(),
      parentId: null,
      role: "user",
      // What the server would store.
      parts: [{ type: "text", text: text.toWellFormed() }],
      createdAt: engine.timestamp(),
      ...(context && { context }),
      ...(files.length > 0 && { attachments: files.map(({ content: _, ...file }) => file) }),
    };
    if (!text.trim() && files.length === 0 && !context) throw new Error(t("emptyMessage"));
    const ask = { replyId: newId(), model };
    const queue = (tree: Tree, parentId: string | null) => {
      for (const { id, content } of files)
        tree.tx.put("attachments", { conversationId: tree.id, id, content });
      return queueQuestion(tree, { ...message, parentId }, ask);
    };
    return { message, queue };
  }

  async function startChat(thread: OpenThread, question: Question, uploads: Upload[]) {
    const { message, queue } = asking(question, uploads);
    const { createdAt } = message;
    const id = newId();
    const title = titleFrom(textOf(message) || (uploads[0]?.name ?? ""));
    const storage = state.getState().historyAvailable ? (question.storage ?? "synced") : "device";
    const summary = { id, title, storage, pinned: false, createdAt, lastActiveAt: createdAt };
    const begin = async (tree: Tree) => {
      await select(tree.tx, id);
      await queue(tree, null);
    };
    await replica.change(id, begin, (ownerId) => newRow(summary, ownerId, "new"));
    delivery.deliver(id);
    const opened = thread === view.current ? await view.show(id) : undefined;
    if (opened) opened.isCatchingUp = false;
  }

  /** The question that a message is, or answers. */
  async function questionOf(tree: Tree, messageId: string): Promise<MessageRecord> {
    const record = await stored(tree, replies.find(messageId)?.pending.questionId ?? messageId);
    return record.message.role === "user" ? record : questionOf(tree, record.parentKey);
  }

  /** Replies to questions that are deleted here are not worth the model's time. */
  function remove(find: (tree: Tree) => Promise<string[]>): Promise<void> {
    return act(async (thread) => {
      let ids: string[] = [];
      const conversationId = await change(thread, async (tree) => {
        ids = await find(tree);
        await deleteMessages(tree, ids, newId);
      });
      for (const reply of ids.flatMap((id) => replies.to(id))) {
        if (!reply.isSettled && connection.isUsable)
          tasks.spawn(gateway.stop(conversationId, reply.pending.replyId));
        replies.retire(reply);
      }
      delivery.syncSoon(conversationId);
    });
  }

  async function steer(replyId: string, request: (conversationId: string) => Promise<unknown>) {
    const { id } = view.current;
    if (id === null) return;
    await request(id).finally(() => replies.find(replyId)?.read());
    // The other tabs have stopped reading it, if it was paused.
    replica.announce({ conversationId: id });
  }

  return {
    send: (question) =>
      act(async (thread) => {
        const uploads = (question.files ?? []).map((file) => {
          return {
            name: file.name,
            mediaType: file.type || "application/octet-stream",
            content: file,
          };
        });
        if (thread.id === null) return startChat(thread, question, uploads);
        const { message, queue } = asking(question, uploads);
        const { lastStoredId, replyId } = thread.end;
        thread.aimAt(message.id);
        const id = await change(thread, async (tree) => {
          // The reply on screen may have been stored a moment ago.
          const isAnswered = replyId !== undefined && (await tree.record(replyId));
          await queue(tree, isAnswered ? replyId : lastStoredId);
        });
        delivery.deliver(id);
      }),

    editQuestion: (messageId, text, model) =>
      act(async (thread) => {
        const original = thread.nodes.find(({ message }) => message.id === messageId)?.message;
        if (!original || thread.id === null) throw new Error(t("notOnDevice"));
        const uploads: Upload[] = [];
        for (const { id, name, mediaType } of original.attachments ?? []) {
          uploads.push({ name, mediaType, content: await readAttachment(engine, thread.id, id) });
        }
        const { message, queue } = asking({ text, model, context: original.context }, uploads);
        thread.aimAt(message.id);
        delivery.deliver(await change(thread, (tree) => queue(tree, original.parentId)));
      }),

    regenerate: (messageId, { model, useHistory } = {}) =>
      act(async (thread) => {
        const ask = { replyId: newId(), model };
        const id = await change(thread, async (tree) => {
          if (useHistory) tree.update({ useHistory });
          await queueRegeneration(tree, await questionOf(tree, messageId), ask);
        });
        delivery.deliver(id);
      }),

    async stop() {
      const replyId = runningReply(state.getState())?.message.id;
      if (replyId) await steer(replyId, (id) => gateway.stop(id, replyId));
    },

    decide: (replyId, interruptId, approved, note) =>
      steer(replyId, (id) => gateway.decide(id, { replyId, interruptId, approved, note })),

    async keep(replyId) {
      const reply = replies.find(replyId);
      const kept = reply?.shown.state === "stopped" ? keptProjection(reply.shown.message) : null;
      if (!reply || !kept) throw new Error(t("nothingToKeep"));
      await edit(async (tree, thread) => {
        await stored(tree, reply.pending.questionId);
        await keepReply(tree, kept, newId());
        await switchBranch(tree, replyId, newId());
        thread.aimAt(replyId);
      });
      replies.retire(reply);
    },

    editInPlace: (messageId, text) =>
      edit(async (tree) => {
        if (!text.trim()) throw new Error(t("emptyMessage"));
        editText(tree, await stored(tree, messageId), text.toWellFormed(), newId());
      }),

    async switchBranch(siblingId) {
      const unstored = replies.find(siblingId);
      if (unstored) {
        unstored.isSetAside = false;
        return view.publish();
      }
      await edit(async (tree, thread) => {
        const { message } = await stored(tree, siblingId);
        for (const reply of replies.to(message.parentId)) reply.isSetAside = true;
        await switchBranch(tree, siblingId, newId());
        thread.aimAt(siblingId);
      });
    },

    deleteTurn: (messageId) =>
      remove(async (tree) => {
        const { id } = await questionOf(tree, messageId);
        const answers = (await tree.children(id)).filter(
          ({ message }) => message.role === "assistant",
        );
        return [id, ...answers.map((answer) => answer.id)];
      }),

    async deleteBranch(messageId) {
      const unstored = replies.find(messageId);
      if (unstored?.isSettled) return replies.retire(unstored);
      await remove(async (tree) => {
        const { id } = await stored(tree, messageId);
        return new BranchReader(tree.tx, tree.id).subtree(id);
      });
    },
  } satisfies Partial<ChatActions>;
}

async function stored(tree: Tree, messageId: string): Promise<MessageRecord> {
  const record = await tree.record(messageId);
  if (!record) throw new Error(t("notOnDevice"));
  return record;
}

/** It stands in until the server's own title is listed. */
function titleFrom(text: string): string {
  return text.trim().slice(0, TITLE_LENGTH).replace(/\s+/g, " ").toWellFormed();
}
