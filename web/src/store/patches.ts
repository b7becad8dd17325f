/** Applying the server's answer to a sync: acknowledgements, conflicts, then one pulled page. */
import { type Message, textOf } from "@/api/message";
import type { SyncConflict, SyncResponse } from "@/api/wire";
import { liveAncestor } from "./branch";
import { adoptStorage, pushBackEverything, pushBackMessages } from "./push-back";
import type { ConversationRow, OutboxEntry } from "./records";
import { stableProjection } from "./stable";
import { ACKNOWLEDGED, type Tree } from "./tree";

/** The row and the outbox entries as they were when the request was made. */
export interface Sent {
  row: ConversationRow;
  entries: OutboxEntry[];
}

/** Returns whether everything has now been pulled. */
export async function applySync(tree: Tree, sent: Sent, response: SyncResponse): Promise<boolean> {
  const { syncedCursor, cursorTag, storage } = tree.row;
  const isOvertaken =
    syncedCursor !== sent.row.syncedCursor ||
    cursorTag !== sent.row.cursorTag ||
    storage !== sent.row.storage;
  // Another tab got there first. Pushing again is harmless, and applying an older page is not.
  if (isOvertaken) return false;

  await adoptStorage(tree, response);
  if (response.storage === "synced" && storage === "device") return false;
  if (response.reset) {
    await pushBackEverything(tree);
    return false;
  }

  const retriedIds = refusedTooSoon(sent, response.conflicts);
  for (const entry of sent.entries) {
    if (entry.kind !== "change" || !retriedIds.has(entry.id)) tree.dequeue(entry);
  }
  const waiting = await tree.outbox();
  const editedIds = new Set(waiting.flatMap(editedMessageId));
  await acknowledge(tree, sent.entries.flatMap(editedMessageId), editedIds, response.conflicts);
  for (const conflict of response.conflicts) {
    if (!retriedIds.has(conflict.changeId ?? "")) await resolve(tree, conflict, sent);
  }
  if (response.storage === "device") return true;

  const isRestoring = waiting.some(({ kind }) => kind === "push-back");
  await applyPage(tree, response, editedIds, isRestoring);
  if (response.hasMore) return false;
  await finishPull(tree, sent.row, response.activeLeafId, waiting);
  return true;
}

/** Stores the newest messages of a chat ahead of the pull that will bring all of them. */
export async function applyNewest(tree: Tree, messages: Message[]): Promise<void> {
  if (tree.row.activeLeafId !== null || tree.row.syncedCursor > 0) return;
  await Promise.all(messages.map((message) => applyUpsert(tree, message, new Set(), false)));
  const ids = messages.map(({ id }) => id);
  tree.update({ activeLeafId: ids.at(-1) ?? null, unconfirmedIds: ids });
}

/**
 * A restore may have taken an unconfirmed message without any reset, and an edit or a Keep that
 * needs it is then refused. It stays queued until the pull has confirmed or pushed back them all.
 */
function refusedTooSoon({ row, entries }: Sent, conflicts: SyncConflict[]): Set<string> {
  if (row.unconfirmedIds.length === 0) return new Set();
  const refusedIds = conflicts.filter(({ kind }) => kind === "refused").map((c) => c.changeId);
  const upsertIds = entries.flatMap((e) =>
    e.kind === "change" && e.type === "upsert" ? e.id : [],
  );
  return new Set(upsertIds.filter((id) => refusedIds.includes(id)));
}

function editedMessageId(entry: OutboxEntry): string[] {
  return entry.kind === "change" && entry.type === "upsert" ? [entry.messageId] : [];
}

async function acknowledge(
  tree: Tree,
  ids: string[],
  stillEditedIds: Set<string>,
  conflicts: SyncConflict[],
): Promise<void> {
  for (const record of await tree.records(new Set(ids))) {
    const refused = conflicts.find(
      (each) => each.kind === "refused" && each.messageId === record.id,
    );
    if (refused || stillEditedIds.has(record.id)) continue;
    // If this push was a repeat, the edit may have lost since, and no pull will say so again.
    const { serverCopy, message } = record;
    const settled = serverCopy ? { ...serverCopy, parentId: message.parentId } : message;
    tree.change(record, { ...ACKNOWLEDGED, message: settled, serverCopy: undefined });
  }
}

async function resolve(tree: Tree, conflict: SyncConflict, sent: Sent): Promise<void> {
  const { kind, messageId, changeId } = conflict;
  const record = await tree.record(messageId);
  if (!record) return;
  const wasEditedNow = sent.entries.flatMap(editedMessageId).includes(messageId);
  const wasPushedBack = changeId === messageId;
  switch (kind) {
    case "reparented":
      return tree.move(record, await liveAncestor(tree.tx, tree.id, conflict.parentId ?? null));
    case "dropped":
    case "deleted":
      return tree.remove([messageId]);
    case "refused":
      // A refused switch leaves nothing to show. Refused text is now an only copy.
      if (!wasEditedNow && !wasPushedBack) return;
      return tree.change(record, {
        serverSynced: false,
        patchVersion: tree.row.localVersion,
        refusal: conflict.reason ?? kind,
        serverCopy: undefined,
      });
    case "edit-overwritten": {
      // Every device is told. It is this one's loss if it made the edit, or pushed the text back.
      if (changeId !== record.lastEditId && !wasPushedBack) return;
      tree.change(record, { lastEditId: undefined });
      return tree.notify(kind, messageId, conflict.text ?? "");
    }
  }
}

async function applyPage(
  tree: Tree,
  { serverPatches, serverCursor, cursorTag }: SyncResponse,
  editedIds: Set<string>,
  isRestoring: boolean,
): Promise<void> {
  const deletedIds = serverPatches.flatMap(({ type, messageId }) =>
    type === "delete" && messageId ? [messageId] : [],
  );
  const messages = serverPatches.flatMap(({ data }) => data ?? []);
  await tree.remove(deletedIds);
  // A page names each message once, so these do not depend on each other.
  await Promise.all(messages.map((message) => applyUpsert(tree, message, editedIds, isRestoring)));
  const pulledIds = new Set(messages.map(({ id }) => id));
  const unconfirmedIds = tree.row.unconfirmedIds.filter((id) => !pulledIds.has(id));
  tree.update({ syncedCursor: serverCursor, cursorTag, unconfirmedIds });
}

async function applyUpsert(
  tree: Tree,
  pulled: Message,
  editedIds: Set<string>,
  isRestoring: boolean,
): Promise<void> {
  const stable = stableProjection(pulled);
  const [record, isDeleted, parentId] = await Promise.all([
    tree.record(pulled.id),
    tree.isDeleted(pulled.id),
    // This browser may have deleted the parent, and not said so yet.
    liveAncestor(tree.tx, tree.id, pulled.parentId ?? null),
  ]);
  if (isDeleted || !stable) return;
  const message = { ...stable, parentId };
  if (!record) return tree.add(message);
  if (editedIds.has(record.id)) {
    return tree.change(record, { message: { ...record.message, parentId }, serverCopy: message });
  }
  const text = textOf(record.message);
  // A restored server's text may be the older one, and this record has not been offered back yet.
  if (isRestoring && text !== textOf(message)) tree.notify("edit-overwritten", record.id, text);
  // History records a question before the model's memory can refuse it.
  if (record.refusal && record.isUnsent) return tree.move(record, parentId);
  tree.change(record, { ...ACKNOWLEDGED, message, refusal: undefined });
}

async function finishPull(
  tree: Tree,
  asked: ConversationRow,
  activeLeafId: string | null,
  waiting: OutboxEntry[],
): Promise<void> {
  if (waiting.some(({ kind }) => kind === "push-back")) return;
  // History had these before the request, and no page brought them: it has been restored since.
  const lostIds = tree.row.unconfirmedIds.filter((id) => asked.unconfirmedIds.includes(id));
  pushBackMessages(tree, await tree.records(lostIds));
  const hasMovedHere = waiting.length > 0 || tree.row.unconfirmedIds.length > 0;
  tree.update({
    pulledActiveAt: asked.lastActiveAt,
    unconfirmedIds: tree.row.unconfirmedIds.filter((id) => !lostIds.includes(id)),
    ...(!hasMovedHere && tree.row.pendingReplies.length === 0 && { activeLeafId }),
  });
}
