/** The parts of one tab's client. All that they need from outside is passed in. */
import { createStore } from "zustand/vanilla";
import { ApiError } from "@/api/errors";
import { Gateway } from "@/api/gateway";
import { type Fetch, Http } from "@/api/http";
import { INITIAL_STATE } from "@/state/initial";
import type { ChatState } from "@/state/types";
import type { IndexedDbApi } from "@/store/database";
import { LocalStore } from "@/store/local-store";
import { Delivery } from "./delivery/delivery";
import { OwnerChanged, Replica, type StoreChange } from "./replica";
import { Replies } from "./replies/replies";
import { Connection } from "./restore/connection";
import { LocalSearch } from "./search";
import { type Clock, Tasks } from "./tasks";
import { Sidebar } from "./view/sidebar";
import { View } from "./view/view";

export interface Environment {
  storage: IndexedDbApi;
  fetch: Fetch;
  clock: Clock;
  newId(): string;
  /** Passes a change of the store to the other tabs, which give it to `onStoreChange`. */
  tellOtherTabs?(change: StoreChange): void;
  /** A fault in background work. Failed requests are not faults. */
  onError(error: unknown): void;
}

export class Engine {
  readonly state = createStore<ChatState>(() => INITIAL_STATE);
  readonly tasks: Tasks;
  readonly store: LocalStore;
  readonly gateway: Gateway;
  readonly replica = new Replica(this);
  readonly connection = new Connection(this);
  readonly sidebar = new Sidebar(this);
  readonly view = new View(this);
  readonly delivery = new Delivery(this);
  readonly replies = new Replies(this);
  readonly search = new LocalSearch(this);

  constructor(readonly environment: Environment) {
    this.tasks = new Tasks(environment.clock, (error) => {
      if (error instanceof ApiError) this.connection.report(error);
      else if (!(error instanceof OwnerChanged)) environment.onError(error);
    });
    this.store = new LocalStore(environment.storage);
    const fetch: Fetch = async (path, init) => {
      this.tasks.closed.throwIfAborted();
      return environment.fetch(path, init);
    };
    this.gateway = new Gateway(new Http(fetch, () => this.replica.ownerId));
  }

  newId(): string {
    return this.environment.newId();
  }

  timestamp(): string {
    return new Date(this.environment.clock.now()).toISOString();
  }

  /** Brings the screen up to date with a change that this tab or another made to the store. */
  onStoreChange({ conversationId, touched = [] }: StoreChange): void {
    this.search.forget(conversationId, touched);
    this.tasks.spawn(this.sidebar.refresh());
    this.tasks.spawn(this.view.onStoreChange(conversationId, touched));
  }
}
