/** Giving History what it lacks: after a restore from backup, a conversion or a recovery. */
import type { Message, Storage } from "@/api/message";
import { groupByParent, readRecords } from "./branch";
import type { MessageRecord } from "./records";
import type { Tree } from "./tree";

/** The most changes in one request, and roughly the most characters. */
export const BATCH = { count: 200, size: 500_000 };

/** Splits items into runs that each fit in a request. */
export function batches<Item>(items: Item[]): Item[][] {
  const runs: Item[][] = [];
  let size = Number.POSITIVE_INFINITY;
  for (const item of items) {
    const itemSize = JSON.stringify(item).length;
    if (size + itemSize > BATCH.size || runs.at(-1)?.length === BATCH.count) {
      runs.push([]);
      size = 0;
    }
    runs.at(-1)?.push(item);
    size += itemSize;
  }
  return runs;
}

export function parentsFirst(messages: Message[]): Message[] {
  const ids = new Set<string | null>(messages.map(({ id }) => id));
  const children = groupByParent(messages);
  const ordered = messages.filter(({ parentId }) => !ids.has(parentId));
  for (const { id } of ordered) ordered.push(...(children.get(id) ?? []));
  return ordered;
}

export function pushBackMessages(tree: Tree, records: MessageRecord[]): void {
  for (const batch of batches(parentsFirst(records.map(({ message }) => message)))) {
    tree.enqueue({ kind: "push-back", type: "upsert", messageIds: batch.map(({ id }) => id) });
  }
}

/** Starts again from cursor 0, with all that this browser holds ahead of what was waiting. */
export async function pushBackEverything(tree: Tree): Promise<void> {
  await forgetHistory(tree);
  const tombstones = await tree.tx.list("deleted-messages", [tree.id]);
  for (const messageIds of batches(tombstones.map(({ id }) => id))) {
    tree.enqueue({ kind: "push-back", type: "delete", messageIds });
  }
  const records = await readRecords(tree.tx, tree.id);
  pushBackMessages(
    tree,
    records.filter(({ isUnsent }) => !isUnsent),
  );
}

/** Follows a conversion, whichever device made it. The local copy is kept either way. */
export async function adoptStorage(tree: Tree, storage: Storage): Promise<void> {
  if (storage === tree.row.storage) return;
  tree.update({ storage });
  await (storage === "synced" ? pushBackEverything(tree) : forgetHistory(tree));
}

async function forgetHistory(tree: Tree): Promise<void> {
  tree.update({ syncedCursor: 0, cursorTag: null, pulledActiveAt: null, unconfirmedIds: [] });
  for (const entry of await tree.outbox()) if (entry.kind === "push-back") tree.dequeue(entry);
}
