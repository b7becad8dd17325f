/** Step 2 of a restore: asking for the list, and acting on what it says. */
import type { ListQuery } from "@/api/gateway";
import type { ConversationList } from "@/api/wire";
import { SIDEBAR_SIZE } from "@/store/first-paint";
import { updateHeader } from "@/store/header";
import { restamp } from "@/store/ownership";
import { reconcile } from "@/store/reconcile";
import { type Header, UNKNOWN_OWNER } from "@/store/records";
import type { Engine } from "../engine";

/** Brings the index up to the server's cursor. */
export async function listChanges(engine: Engine): Promise<void> {
  const { connection, replica, sidebar, view } = engine;
  for (;;) {
    const baseline = await replica.read(async (_, header) => header);
    const { listCursor: since, listCursorTag: cursorTag } = baseline;
    const wantsPage = since === null || sidebar.needsFirstPage;
    const list = await engine.gateway.list({
      since,
      cursorTag,
      pageSize: wantsPage ? SIDEBAR_SIZE : 1,
    });
    if (list.ownerId !== baseline.ownerId) {
      await changeOwner(engine, list, baseline);
      // What changed since another owner's cursor says nothing about this one.
      if (since !== null || replica.ownerId !== list.ownerId) continue;
    }
    if (wantsPage) sidebar.nextPageToken = list.nextPageToken;
    const isFirst = !connection.isConfirmed;
    const isCurrent = await apply(engine, list, baseline, { movesCursor: true, reveals: isFirst });
    if (!isCurrent || list.hasMoreChanges) continue;

    connection.isConfirmed = true;
    await sidebar.refresh();
    if (isFirst) await view.afterFirstList(list.selectedConversationId, baseline);
    if (!sidebar.needsFirstPage || wantsPage) return;
  }
}

/** Fetches a later page of the list. */
export async function listPage(engine: Engine, page: ListQuery): Promise<void> {
  const baseline = await engine.replica.read(async (_, header) => header);
  const { listCursor: since, listCursorTag: cursorTag } = baseline;
  const list = await engine.gateway.list({ ...page, since, cursorTag });
  if (list.ownerId !== baseline.ownerId) return engine.connection.reconnect();
  await apply(engine, list, baseline, { movesCursor: false, reveals: false });
  engine.sidebar.nextPageToken = list.nextPageToken;
}

/** Returns false if the list was overtaken while it was on its way, and must be asked for again. */
async function apply(
  engine: Engine,
  list: ConversationList,
  baseline: Header,
  { movesCursor, reveals }: { movesCursor: boolean; reveals: boolean },
): Promise<boolean> {
  const outcome = await engine.replica.writeQuietly(async (tx, header) => {
    const hasMoved = header.listCursor !== baseline.listCursor && header.listCursor !== list.cursor;
    if (header.ownerId !== list.ownerId || (hasMoved && header.listCursor !== null)) return;
    const outcome = await reconcile(tx, list, baseline.revision, engine.store.snapshotSize);
    await updateHeader(tx, {
      account: list.account,
      historyAvailable: list.historyAvailable,
      // A tab that was open all along must not reveal what a sign-in in another has hidden.
      ...(reveals && { isHidden: false }),
      // What was passed over must come again.
      ...(movesCursor &&
        !outcome.hasPassedOver && { listCursor: list.cursor, listCursorTag: list.cursorTag }),
    });
    return outcome;
  });
  if (outcome?.hasNews || (reveals && baseline.isHidden)) engine.replica.announce({});
  // A restored backup has brought these back.
  for (const id of outcome?.revivedIds ?? []) engine.tasks.spawn(engine.gateway.delete(id));
  if (outcome && list.reset) engine.tasks.spawn(engine.delivery.flush());
  return outcome !== undefined;
}

async function changeOwner(engine: Engine, list: ConversationList, baseline: Header) {
  const { connection, replica, replies, search, sidebar, view } = engine;
  await replica.writeQuietly(async (tx, header) => {
    // Otherwise another tab has had an answer meanwhile, which may be the newer one.
    if (header.ownerId === baseline.ownerId) await restamp(tx, header, list);
    replica.forgetOwner();
  });
  await replica.read(async () => {});
  if (baseline.ownerId !== UNKNOWN_OWNER) {
    connection.isConfirmed = false;
    for (const part of [replies, search, sidebar]) part.reset();
    await view.show(view.current.id);
    engine.tasks.spawn(connection.reconnect());
  }
  replica.announce({});
}
