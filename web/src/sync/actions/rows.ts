/** The checks that an action on a whole conversation begins with. */
import { isReadOnly } from "@/state/selectors";
import { readVisibleRow } from "@/store/conversation-index";
import type { ConversationRow } from "@/store/records";
import { register } from "../delivery/exchange";
import type { Engine } from "../engine";
import { t } from "../strings";

export function refuseIfReadOnly(engine: Engine): void {
  if (isReadOnly(engine.state.getState())) throw new Error(t("readOnly"));
}

export function isStranded(engine: Engine, row: ConversationRow): boolean {
  return row.ownerId !== engine.replica.ownerId || row.registration === "missing";
}

/** It waits for the server to confirm the page. */
export async function confirmedRow(engine: Engine, id: string): Promise<ConversationRow> {
  if (engine.connection.state === "connecting") await engine.connection.reconnect();
  refuseIfReadOnly(engine);
  const row = await engine.replica.read((tx, header) => readVisibleRow(tx, header, id));
  if (!row) throw new Error(t("chatGone"));
  return row;
}

export async function registeredRow(engine: Engine, id: string): Promise<ConversationRow> {
  const row = await confirmedRow(engine, id);
  if (isStranded(engine, row)) throw new Error(t("stranded"));
  if (row.registration === "new") await register(engine, row);
  return row;
}
