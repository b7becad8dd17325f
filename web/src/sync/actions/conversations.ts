/** Opening, describing and deleting a conversation. The server decides; the store follows. */
import { ignoreStatus } from "@/api/errors";
import type { ChatActions } from "@/state/types";
import { deleteConversation } from "@/store/conversation-index";
import type { Engine } from "../engine";
import { confirmedRow, isStranded, refuseIfReadOnly, registeredRow } from "./rows";

export function conversationActions(engine: Engine) {
  const { connection, gateway, replica, sidebar, tasks, view } = engine;

  async function update(id: string, changes: { title: string } | { pinned: boolean }) {
    await registeredRow(engine, id);
    await gateway.update(id, changes);
    await replica.change(id, (tree) => tree.describe(changes));
  }

  return {
    async open(id, messageId) {
      refuseIfReadOnly(engine);
      await view.open(id, messageId);
      const { row } = view.current.standing;
      const isOnServer = row?.registration === "registered" && !isStranded(engine, row);
      if (isOnServer && connection.state === "online") tasks.spawn(gateway.select(row.id));
    },

    rename: (id, title) => update(id, { title: title.trim().toWellFormed() }),

    setPinned: (id, pinned) => update(id, { pinned }),

    async deleteConversation(id) {
      await confirmedRow(engine, id);
      const { current } = view;
      // A 404 leaves nothing at the server to delete: the chat is stranded, or was never sent.
      const deleting = gateway.delete(id).catch(ignoreStatus(404));
      if (current.id === id)
        current.successor = deleting.then(
          (list) => list?.selectedConversationId,
          () => null,
        );
      await deleting;
      await replica.write(async (tx) => deleteConversation(tx, id));
      await current.refresh();
      await sidebar.refresh();
      tasks.spawn(connection.list());
    },
  } satisfies Partial<ChatActions>;
}
