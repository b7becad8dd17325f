/** Freeing space. Only what can be had again is given up. */
import { dropMessages, putRow, readRows } from "./conversation-index";
import type { Transaction } from "./database";
import { readHeader } from "./header";
import type { ConversationRow } from "./records";

/** Whether the conversation holds anything that the server cannot give back. */
export async function isOnlyCopy(
  tx: Transaction,
  row: ConversationRow,
  ownerId: string,
): Promise<boolean> {
  const isOnServer = row.storage === "synced" && row.registration === "registered";
  if (!isOnServer || row.ownerId !== ownerId || row.unconfirmedIds.length > 0) return true;
  const unacknowledged = await Promise.all([
    tx.count("outbox", [row.id]),
    tx.count("messages", [row.id], { index: "byVersion", above: 0 }),
  ]);
  return unacknowledged.some((count) => count > 0);
}

/** Drops the messages of the oldest synced conversation that can spare them, if there is one. */
export async function evictOldest(tx: Transaction, inUse: (string | null)[]): Promise<boolean> {
  const header = await readHeader(tx);
  if (!header) return false;
  for (const row of (await readRows(tx, header.ownerId)).reverse()) {
    const isNeeded = inUse.includes(row.id) || row.keepWhole || row.pendingReplies.length > 0;
    if (isNeeded || row.activeLeafId === null) continue;
    if (await isOnlyCopy(tx, row, header.ownerId)) continue;
    dropMessages(tx, row.id);
    // `pulledActiveAt` stays, or the next list would fetch the messages straight back.
    putRow(tx, { ...row, activeLeafId: null, syncedCursor: 0, cursorTag: null });
    return true;
  }
  return false;
}

/** Every message in a snapshot is also in `messages`, so this loses nothing. */
export async function trimSnapshots(tx: Transaction, size: number): Promise<void> {
  for (const snapshot of await tx.list("conversation-snapshots", [])) {
    if (snapshot.nodes.length <= size) continue;
    const nodes = snapshot.nodes.slice(-size);
    const revision = snapshot.revision + 1;
    tx.put("conversation-snapshots", { ...snapshot, nodes, hasOlder: true, revision });
  }
}
