/** Changes that show at once, and wait in the outbox until the server acknowledges them. */
import { type Message, withText } from "@/api/message";
import { BranchReader } from "./branch";
import type { MessageRecord } from "./records";
import type { Tree } from "./tree";

export function editText(tree: Tree, record: MessageRecord, text: string, changeId: string): void {
  const message = withText(record.message, text);
  // The server will never have a refused question, so there is nothing there to edit.
  if (record.isUnsent && record.refusal) {
    tree.change(record, { message });
    return;
  }
  const patch = enqueueUpsert(tree, message, changeId);
  tree.change(record, { ...patch, message, refusal: undefined, lastEditId: changeId });
}

export async function keepReply(tree: Tree, reply: Message, changeId: string): Promise<void> {
  if ((await tree.record(reply.id)) || (await tree.isDeleted(reply.id))) return;
  tree.add(reply, enqueueUpsert(tree, reply, changeId));
}

/** Makes the newest branch under the message the active one. */
export async function switchBranch(tree: Tree, messageId: string, changeId: string) {
  const activeLeafId = await new BranchReader(tree.tx, tree.id).leafUnder(messageId);
  tree.update({ activeLeafId });
  if (activeLeafId === null || tree.row.storage === "device") return;
  tree.enqueue({ kind: "change", id: changeId, type: "switch_branch", messageId: activeLeafId });
}

/** Takes the messages parents first. Deleting from the leaves up moves no child in vain. */
export async function deleteMessages(tree: Tree, ids: string[], newId: () => string) {
  await tree.remove(ids);
  for (const messageId of ids.toReversed()) {
    tree.enqueue({ kind: "change", id: newId(), type: "delete", messageId });
  }
}

function enqueueUpsert(tree: Tree, payload: Message, id: string) {
  const baseCursor = tree.row.syncedCursor;
  const change = { id, type: "upsert", messageId: payload.id, payload, baseCursor } as const;
  return { serverSynced: false, patchVersion: tree.enqueue({ kind: "change", ...change }) };
}
