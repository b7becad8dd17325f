/** One tab's whole client. The worker runs one; the simulator runs several, in Node. */
import { ApiError } from "@/api/errors";
import type { Hint } from "@/api/wire";
import type { ChatActions } from "@/state/types";
import { askingActions } from "./actions/asking";
import { conversationActions } from "./actions/conversations";
import { custodyActions } from "./actions/custody";
import { editingActions } from "./actions/editing";
import { localActions } from "./actions/local";
import { ThreadWriter } from "./actions/thread-writer";
import { Engine, type Environment } from "./engine";
import { ignoreOwnerChange, type StoreChange } from "./replica";

export type Client = ReturnType<typeof createClient>;

/** `addressedId` is the conversation in the page's address. */
export function createClient(environment: Environment, addressedId: string | null) {
  const engine = new Engine(environment);
  const { connection, delivery, sidebar, state, tasks, view } = engine;
  const painted = connection.start(addressedId);
  tasks.spawn(painted);

  const writer = new ThreadWriter(engine);
  const actions: ChatActions = {
    ...askingActions(engine, writer),
    ...editingActions(engine, writer),
    ...custodyActions(engine),
    ...conversationActions(engine),
    ...localActions(engine),
    loadOlder: () => view.current.loadOlder(),
    loadMoreConversations: sidebar.loadMore,
    reconnect: () => connection.reconnect().catch(ignoreOwnerChange),
  };

  /** An action waits for the first paint, and its failure may say something of the connection. */
  function guarded(action: (...args: unknown[]) => Promise<unknown>) {
    return async (...args: unknown[]) => {
      await painted;
      return action(...args).catch((error) => {
        if (error instanceof ApiError) connection.report(error);
        throw error;
      });
    };
  }
  const entries = Object.entries(actions).map(([name, action]) => [name, guarded(action)]);

  return {
    state,
    painted,
    actions: Object.fromEntries(entries) as ChatActions,
    onHint: (hint: Hint) => tasks.spawn(delivery.onHint(hint)),
    onHintsOpen: () => tasks.spawn(delivery.onHintsOpen()),
    onStoreChange: (change: StoreChange) => engine.onStoreChange(change),
    /** Asks for whatever hints may have been missed. */
    catchUp: () => tasks.spawn(painted.then(connection.reconnect)),
    /** Resolves once nothing is running. Timers may still be set. */
    idle: () => tasks.idle(),
    /** As when the tab closes: nothing more is sent or stored. */
    close: () => tasks.close(),
  };
}
