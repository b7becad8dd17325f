/** What the user can do to a whole conversation. The server decides first; the store follows. */
import { ApiError } from "@/api/errors";
import type { Storage } from "@/api/message";
import type { ConversationChanges } from "@/api/wire";
import { isReadOnly } from "@/state/selectors";
import type { ChatActions } from "@/state/types";
import { readRecords } from "@/store/branch";
import {
  deleteConversation,
  readRow,
  readVisibleRow,
  readVisibleRows,
} from "@/store/conversation-index";
import { switchBranch } from "@/store/edits";
import { select } from "@/store/header";
import { moveToNewId } from "@/store/new-id";
import { adoptStorage, pushBackEverything } from "@/store/push-back";
import type { ConversationRow, Summary } from "@/store/records";
import type { Tree } from "@/store/tree";
import { readAttachment } from "./attachments";
import type { Engine } from "./engine";
import { register } from "./lane";
import { t } from "./strings";

const CONVERSION_ATTEMPTS = 3;

export function conversationActions(engine: Engine) {
  const { connection, delivery, gateway, replica, state, store, tasks, view } = engine;

  function requireConfirmed(): void {
    if (isReadOnly(state.getState())) throw new Error(t("readOnly"));
  }

  async function rowOf(id: string): Promise<ConversationRow> {
    requireConfirmed();
    if (!connection.isConfirmed) await connection.reconnect();
    requireConfirmed();
    const row = await replica.read((tx, header) => readVisibleRow(tx, header, id));
    if (!row) throw new Error(t("chatGone"));
    return row;
  }

  async function registeredRow(id: string): Promise<ConversationRow> {
    const row = await rowOf(id);
    if (isStranded(row)) throw new Error(t("stranded"));
    if (row.registration === "new") await register(engine, row);
    return row;
  }

  function isStranded(row: ConversationRow): boolean {
    return row.ownerId !== replica.ownerId || row.registration === "missing";
  }

  async function update(id: string, changes: ConversationChanges & Partial<Summary>) {
    await registeredRow(id);
    await gateway.update(id, changes);
    await replica.change(id, (tree) => tree.describe(changes));
  }

  /** History is to have all that this browser holds, on the branch that it shows. */
  async function handToHistory(tree: Tree): Promise<void> {
    if (tree.row.storage === "device") return;
    await pushBackEverything(tree);
    if (tree.row.activeLeafId) await switchBranch(tree, tree.row.activeLeafId, engine.newId());
  }

  /** History lets go of the transcript only if this browser's cursor shows that it has all of it. */
  async function takeFromHistory(id: string, attemptsLeft: number): Promise<void> {
    await delivery.sync(id);
    const [row, waitingCount, records] = await replica.read((tx) =>
      Promise.all([readRow(tx, id), tx.count("outbox", [id]), readRecords(tx, id)]),
    );
    if (!row) throw new Error(t("chatGone"));
    if (waitingCount > 0 || row.pendingReplies.length > 0) throw new Error(t("stillSending"));
    for (const file of records.flatMap(({ message }) => message.attachments ?? [])) {
      await readAttachment(engine, id, file.id).catch(unlessStatus(404));
    }
    if (store.isVolatile) throw new Error(t("cannotHoldOnlyCopy"));
    const { syncedCursor: expectedCursor, cursorTag } = row;
    await gateway.convert(id, { storage: "device", expectedCursor, cursorTag }).catch((error) => {
      if (attemptsLeft === 1) throw error;
      unlessStatus(409)(error);
      return takeFromHistory(id, attemptsLeft - 1);
    });
  }

  async function convert(id: string, storage: Storage): Promise<void> {
    if ((await registeredRow(id)).storage === storage) return;
    if (storage === "device") {
      await replica.change(id, async (tree) => tree.update({ keepWhole: true }));
      await takeFromHistory(id, CONVERSION_ATTEMPTS);
    } else {
      await gateway.convert(id, { storage });
    }
    await replica.change(id, async (tree) => {
      await adoptStorage(tree, storage);
      await tree.describe({ storage });
      await handToHistory(tree);
    });
    delivery.deliver(id);
  }

  async function copyToNewId(id: string): Promise<void> {
    const newId = engine.newId();
    const row = await replica.write(async (tx, header) => {
      const tree = await moveToNewId(tx, header, id, newId);
      if (!tree) return undefined;
      await handToHistory(tree);
      await tree.save(store.snapshotSize);
      // A view that loses its conversation goes to the selected one.
      if (view.current.id === id) await select(tx, newId);
      return tree.row;
    });
    if (row) await register(engine, row);
    delivery.deliver(newId);
  }

  return {
    async open(id, messageId) {
      requireConfirmed();
      await view.open(id, messageId);
      const { row } = view.current.standing;
      if (
        row?.id === id &&
        !isStranded(row) &&
        row.registration === "registered" &&
        connection.state === "online"
      ) {
        tasks.spawn(gateway.select(row.id));
      }
    },

    rename: (id, title) => update(id, { title: title.trim().toWellFormed() }),
    setPinned: (id, pinned) => update(id, { pinned }),
    convertStorage: convert,

    async deleteConversation(id) {
      const row = await rowOf(id);
      // A 404 leaves nothing at the server to delete: the chat is stranded, or was never sent.
      const list = await gateway.delete(row.id).catch(unlessStatus(404));
      await replica.write(async (tx) => {
        deleteConversation(tx, id);
        if (view.current.id === id) await select(tx, list?.selectedConversationId ?? null);
      });
      await Promise.all([engine.sidebar.refresh(), view.current.refresh()]);
      tasks.spawn(connection.list());
    },

    async recover(id) {
      const row = await rowOf(id);
      if (!isStranded(row)) return;
      if (row.ownerId !== replica.ownerId) return copyToNewId(id);
      const isTaken = await register(engine, row).then(
        () => false,
        (error) => unlessStatus(404)(error) ?? true,
      );
      if (isTaken) return copyToNewId(id);
      await replica.change(id, handToHistory);
      delivery.deliver(id);
    },

    async copyStranded() {
      requireConfirmed();
      const rows = await replica.read(readVisibleRows);
      // Oldest first, since each copy becomes the most recent.
      for (const row of rows.reverse())
        if (row.ownerId !== replica.ownerId) await copyToNewId(row.id);
    },
  } satisfies Partial<ChatActions>;
}

function unlessStatus(status: number): (error: unknown) => undefined {
  return (error) => {
    if (!(error instanceof ApiError && error.status === status)) throw error;
  };
}
