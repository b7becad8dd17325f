/** The bytes of attached files. A synced chat's are fetched when first wanted, and then kept. */
import { ignoreStatus } from "@/api/errors";
import type { Attachment, Message } from "@/api/message";
import type { Engine } from "./engine";

export async function storedAttachment(engine: Engine, conversationId: string, id: string) {
  const stored = await engine.replica.read((tx) => tx.get("attachments", [conversationId, id]));
  return stored?.content;
}

export async function readAttachment(engine: Engine, conversationId: string, id: string) {
  const stored = await storedAttachment(engine, conversationId, id);
  if (stored) return stored;
  const content = await engine.gateway.download(conversationId, id);
  await engine.replica.change(conversationId, async ({ tx }) => {
    tx.put("attachments", { conversationId, id, content });
  });
  return content;
}

/** A question's files as a send carries them. History has those that this browser does not. */
export function withData(engine: Engine, conversationId: string, attachments: Attachment[]) {
  const encode = async (attachment: Attachment) => {
    const content = await storedAttachment(engine, conversationId, attachment.id);
    return { ...attachment, data: content && (await toBase64(content)) };
  };
  return Promise.all(attachments.map(encode));
}

export async function uploadAttachments(engine: Engine, conversationId: string, of: Message[]) {
  for (const { id } of of.flatMap(({ attachments }) => attachments ?? [])) {
    const content = await storedAttachment(engine, conversationId, id);
    // A file that is too large for the server must not hold up the messages.
    if (content) await engine.gateway.upload(conversationId, id, content).catch(ignoreStatus(413));
  }
}

export function toBase64(content: Blob): Promise<string> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve((reader.result as string).split(",").at(-1) ?? "");
    reader.onerror = () => reject(reader.error);
    reader.readAsDataURL(content);
  });
}
