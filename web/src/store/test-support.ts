/** A store in memory for tests, holding one conversation. */
import { IDBFactory, IDBKeyRange } from "fake-indexeddb";
import { type Message, type Storage, textOf } from "@/api/message";
import { readRecords, readSnapshot } from "./branch";
import { newRow, putRow, readRow } from "./conversation-index";
import { updateHeader } from "./header";
import { LocalStore } from "./local-store";
import type { ConversationRow, Summary } from "./records";
import { Tree } from "./tree";

export const OWNER = "owner";
export const CHAT = "chat";

let seconds = 0;

/** Each call gives a later time. */
export function later(): string {
  return new Date(Date.UTC(2026, 0, 1, 0, 0, seconds++)).toISOString();
}

/** An id that starts with "r" makes a reply. The text is the id, unless given. */
export function message(id: string, parentId: string | null, text = id): Message {
  const role = id.startsWith("r") ? "assistant" : "user";
  return { id, parentId, role, parts: [{ type: "text", text }], createdAt: later() };
}

/** Messages that each follow the one before. */
export function chain(...ids: string[]): Message[] {
  return ids.map((id, index) => message(id, ids[index - 1] ?? null));
}

export function summary(id: string, storage: Storage = "synced"): Summary {
  const createdAt = later();
  return { id, title: id, storage, pinned: false, createdAt, lastActiveAt: createdAt };
}

export class TestStore extends LocalStore {
  constructor(readonly api = { indexedDB: new IDBFactory(), IDBKeyRange }) {
    super(api);
  }

  static async holding(messages: Message[], storage?: Storage): Promise<TestStore> {
    const store = new TestStore();
    await store.addChat(summary(CHAT, storage), messages);
    return store;
  }

  async addChat(chat: Summary, messages: Message[]): Promise<void> {
    await this.write(async (tx) => {
      await updateHeader(tx, { ownerId: OWNER });
      putRow(tx, newRow(chat, OWNER, "registered"));
    });
    await this.change((tree) => messages.map((each) => tree.add(each)), chat.id);
  }

  change<Result>(work: (tree: Tree) => Result, id = CHAT): Promise<Awaited<Result>> {
    return this.write(
      async (tx): Promise<Awaited<Result>> => {
        const tree = new Tree(tx, (await readRow(tx, id)) as ConversationRow);
        const result = await work(tree);
        await tree.save(this.snapshotSize);
        return result;
      },
      [id],
    );
  }

  contents(id = CHAT) {
    return this.read(async (tx) => {
      const records = await readRecords(tx, id);
      const snapshot = await readSnapshot(tx, id);
      return {
        row: await readRow(tx, id),
        snapshot,
        records: Object.fromEntries(records.map((record) => [record.id, record])),
        parents: Object.fromEntries(records.map(({ id, message }) => [id, message.parentId])),
        texts: Object.fromEntries(records.map(({ id, message }) => [id, textOf(message)])),
        branch: snapshot?.nodes.map(({ message }) => message.id),
        outbox: await tx.list("outbox", [id]),
        notices: await tx.list("notices", [id]),
      };
    });
  }
}
