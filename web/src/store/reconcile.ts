/** Applying the server's list to the index. */
import { textOf } from "@/api/message";
import type { ConversationList } from "@/api/wire";
import { readRecord } from "./branch";
import {
  deleteConversation,
  isConversationDeleted,
  newRow,
  putRow,
  readRow,
  summaryOf,
} from "./conversation-index";
import type { Transaction } from "./database";
import { adoptStorage } from "./push-back";
import type { ConversationRow, Summary } from "./records";
import { Tree } from "./tree";

export interface Reconciled {
  hasNews: boolean;
  /** Listed, though this browser has seen them deleted. */
  revivedIds: string[];
  /** Whether a row was left alone because it changed here after the request left. */
  hasPassedOver: boolean;
}

/**
 * Only a tombstone deletes. A row that is merely not listed stays, whether it is on a later page,
 * was made after the request left, or is unknown to a server that was restored.
 */
export async function reconcile(
  tx: Transaction,
  list: Pick<ConversationList, "ownerId" | "conversations" | "changed" | "deletedIds">,
  baselineRevision: number,
  snapshotSize: number,
): Promise<Reconciled> {
  const outcome: Reconciled = {
    hasNews: list.deletedIds.length > 0,
    revivedIds: [],
    hasPassedOver: false,
  };
  const listed = new Map([...list.changed, ...list.conversations].map((each) => [each.id, each]));

  const merge = async (summary: Summary) => {
    const row = await readRow(tx, summary.id);
    if (row && isUpToDate(row, summary, list.ownerId)) return;
    outcome.hasNews = true;
    if (!row) {
      if (await isConversationDeleted(tx, summary.id)) outcome.revivedIds.push(summary.id);
      else putRow(tx, newRow(summary, list.ownerId, "registered"));
    } else if (row.revision > baselineRevision) {
      outcome.hasPassedOver = true;
    } else {
      const tree = new Tree(tx, row);
      await adoptStorage(tree, summary.storage);
      tree.update({ ...summaryOf(summary), ownerId: list.ownerId, registration: "registered" });
      await tree.save(snapshotSize);
    }
  };
  await Promise.all(Array.from(listed.values(), merge));
  await Promise.all(list.deletedIds.map((id) => deleteKeepingUnsentText(tx, id)));
  return outcome;
}

function isUpToDate(row: ConversationRow, summary: Summary, ownerId: string): boolean {
  const isSame = JSON.stringify(summaryOf(row)) === JSON.stringify(summaryOf(summary));
  return isSame && row.ownerId === ownerId && row.registration === "registered";
}

async function deleteKeepingUnsentText(tx: Transaction, id: string): Promise<void> {
  const row = await readRow(tx, id);
  const texts = new Map<string, string>();
  for (const entry of row ? await tx.list("outbox", [id]) : []) {
    const record = entry.kind === "send" ? await readRecord(tx, id, entry.messageId) : undefined;
    if (record?.isUnsent) texts.set(record.id, textOf(record.message));
  }
  // A notice from an earlier report of this deletion must outlive a second one.
  if (!row && (await isConversationDeleted(tx, id))) return;
  deleteConversation(tx, id);
  if (row && texts.size > 0)
    new Tree(tx, row).notify("unsent-text", id, [...texts.values()].join("\n\n"));
}
