import { IDBIndex, IDBObjectStore } from "fake-indexeddb";
import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { BranchReader } from "./branch";
import { deleteMessages, editText, switchBranch } from "./edits";
import { CHAT, chain, message, TestStore } from "./test-support";
import type { Tree } from "./tree";
import { queueQuestion } from "./turns";

afterEach(() => vi.restoreAllMocks());

const numbered = (count: number) => chain(...Array.from({ length: count }, (_, n) => `m${n}`));

test("after any changes, the snapshot is what a fresh walk gives", {
  timeout: 60_000,
}, async () => {
  const steps = fc.array(
    fc.tuple(fc.constantFrom("add", "add", "edit", "delete", "switch"), fc.nat()),
    {
      minLength: 10,
      maxLength: 25,
    },
  );
  const property = fc.asyncProperty(steps, async (changes) => {
    const store = await TestStore.holding(numbered(6));
    store.snapshotSize = 4;
    for (const [number, [kind, pick]] of changes.entries()) {
      const records = Object.values((await store.contents()).records);
      const record = records[pick % records.length];
      await store.change((tree) => {
        if (!record || kind === "add") return tree.add(message(`new${number}`, record?.id ?? null));
        if (kind === "edit") return editText(tree, record, `edit ${number}`, "change");
        if (kind === "delete") return deleteMessages(tree, [record.id], () => "change");
        return switchBranch(tree, record.id, "change");
      });

      const { row, snapshot, parents } = await store.contents();
      const fresh = await store.read((tx) =>
        new BranchReader(tx, CHAT).branchTo(row?.activeLeafId ?? null, () => true),
      );
      const size = snapshot?.nodes.length ?? 0;
      expect(snapshot?.nodes).toEqual(fresh.nodes.slice(fresh.nodes.length - size));
      expect(snapshot?.hasOlder).toBe(fresh.nodes.length > size);
      expect(size).toBeGreaterThanOrEqual(Math.min(4, fresh.nodes.length));
      expect(Object.values(parents).filter((id) => id && !(id in parents))).toEqual([]);
    }
  });
  await fc.assert(property, { seed: 1, numRuns: 25 });
});

test("a send makes as many requests in a long chat as in a short one", async () => {
  const requestsOfASend = async (length: number) => {
    const store = await TestStore.holding(numbered(length));
    const spies = [
      ...(["get", "getAll", "put"] as const).map((name) =>
        vi.spyOn(IDBObjectStore.prototype, name),
      ),
      vi.spyOn(IDBIndex.prototype, "getAllKeys"),
    ];
    await store.change((tree) =>
      queueQuestion(tree, message("q", `m${length - 1}`), { replyId: "r" }),
    );
    const counts = spies.map((spy) => spy.mock.calls.length);
    vi.restoreAllMocks();
    return counts;
  };
  expect(await requestsOfASend(2000)).toEqual(await requestsOfASend(200));
});

test("a long walk finds the same leaf and subtree as a short one would", async () => {
  const store = await TestStore.holding([...numbered(700), message("side", "m650")]);
  expect((await store.contents()).branch?.slice(-2)).toEqual(["m650", "side"]);
  expect(await store.read((tx) => new BranchReader(tx, CHAT).subtree("m10"))).toHaveLength(691);
});

test("an active leaf that names no message falls back to one that is stored", async () => {
  const store = await TestStore.holding(chain("q", "r"));
  await store.change((tree) => tree.update({ activeLeafId: "never-stored" }));
  expect((await store.contents()).branch).toEqual(["q", "r"]);
});

test("deleting a message takes its text out of the outbox, and its files out of the store", async () => {
  const attachments = [{ id: "file", name: "a.txt", mediaType: "text/plain", size: 1 }];
  const store = await TestStore.holding([]);
  await store.change((tree) => {
    tree.tx.put("attachments", { conversationId: CHAT, id: "file", content: new Blob(["a"]) });
    return queueQuestion(tree, { ...message("q", null), attachments }, { replyId: "r" });
  });

  await store.change((tree) => deleteMessages(tree, ["q"], () => "change"));

  expect((await store.contents()).outbox).toMatchObject([{ type: "delete", messageId: "q" }]);
  expect(await store.read((tx) => tx.count("attachments", []))).toBe(0);
});

test("a change that throws leaves nothing behind", async () => {
  const store = await TestStore.holding(chain("q"));
  const failing = (tree: Tree) => {
    tree.add(message("r", "q"));
    throw new Error("halfway");
  };
  await expect(store.change(failing)).rejects.toThrow("halfway");
  expect((await store.contents()).parents).toEqual({ q: null });
});
