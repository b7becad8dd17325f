/** Native IndexedDB, behind one transaction helper. */
import { type IndexName, LAYOUT, type Records, STORE_NAMES, type StoreName } from "./records";

export const DATABASE_NAME = "ai-mind-local-chat";
const VERSION = 1;
// An open that is queued behind another tab's blocked one gets no event at all.
const OPEN_LIMIT_MS = 5000;
const BLOCKED = "TimeoutError";
// A browser that is emptying the store also closes the connections that open meanwhile.
export const ATTEMPTS = 5;

/** The browser's global object, or an implementation in memory. */
export interface IndexedDbApi {
  indexedDB: IDBFactory;
  IDBKeyRange: typeof IDBKeyRange;
}

type Key = (string | number)[];

interface Range {
  index?: IndexName;
  /** Only keys whose next part, after the prefix, is greater. */
  above?: string | number;
  limit?: number;
}

/** It may await nothing but its own transaction, and may be run again after a failure. */
export type Work<Result> = (tx: Transaction) => Promise<Result>;

/** A write returns nothing: if it fails, the whole transaction does. */
export class Transaction {
  constructor(
    private readonly native: IDBTransaction,
    private readonly api: IndexedDbApi,
  ) {}

  get<Name extends StoreName>(store: Name, key: Key): Promise<Records[Name] | undefined> {
    return settled(this.native.objectStore(store).get(key));
  }

  list<Name extends StoreName>(store: Name, prefix: Key, range: Range = {}) {
    const request = this.source(store, range).getAll(this.within(prefix, range), range.limit);
    return settled<Records[Name][]>(request);
  }

  /** The primary keys of what `list` would return. */
  keys(store: StoreName, prefix: Key, range: Range = {}): Promise<Key[]> {
    const request = this.source(store, range).getAllKeys(this.within(prefix, range), range.limit);
    return settled(request) as Promise<Key[]>;
  }

  count(store: StoreName, prefix: Key, range: Range = {}): Promise<number> {
    return settled(this.source(store, range).count(this.within(prefix, range)));
  }

  put<Name extends StoreName>(store: Name, record: Records[Name]): void {
    this.native.objectStore(store).put(record);
  }

  /** Deletes every record whose key starts with `prefix`. */
  delete(store: StoreName, prefix: Key): void {
    this.native.objectStore(store).delete(this.within(prefix, {}));
  }

  private source(store: StoreName, { index }: Range) {
    const objects = this.native.objectStore(store);
    return index ? objects.index(index) : objects;
  }

  private within(prefix: Key, { above }: Range): IDBKeyRange {
    // An array sorts after every string and number.
    const lower = above === undefined ? prefix : [...prefix, above, []];
    return this.api.IDBKeyRange.bound(lower, [...prefix, []]);
  }
}

export class Database {
  private connection?: Promise<IDBDatabase>;

  constructor(private readonly api: IndexedDbApi) {}

  async transact<Result>(mode: IDBTransactionMode, work: Work<Result>): Promise<Result> {
    for (let attempt = 1; ; attempt++) {
      this.connection ??= this.open();
      const opening = this.connection;
      let connection: IDBDatabase | undefined;
      try {
        connection = await opening;
        return await this.run(connection, mode, work);
      } catch (error) {
        const mayPass = isStorageFailure(error) && !isQuotaFull(error) && error.name !== BLOCKED;
        if (!mayPass || attempt === ATTEMPTS) throw error;
        // The browser, or a newer version in another tab, may have closed the connection.
        connection?.close();
        if (this.connection === opening) this.connection = undefined;
      }
    }
  }

  private async run<Result>(connection: IDBDatabase, mode: IDBTransactionMode, work: Work<Result>) {
    const native = connection.transaction(STORE_NAMES, mode);
    let isOver = false;
    const isCommitted = new Promise<boolean>((resolve) => {
      native.oncomplete = native.onabort = (event) => {
        isOver = true;
        resolve(event.type === "complete");
      };
    });
    try {
      const result = await work(new Transaction(native, this.api));
      if (mode === "readonly" || (await isCommitted)) return result;
      throw new DOMException("The transaction was aborted.", "AbortError");
    } catch (error) {
      // Chromium's name for failing to write a Blob, or any value over 64 kB, to a full disk.
      if (native.error?.name === "DataError")
        throw new DOMException(native.error.message, "UnknownError");
      // Requests that an abort cut short report only that; the transaction has the cause.
      if (native.error) throw native.error;
      if (!isOver && mode !== "readonly") native.abort();
      throw error;
    }
  }

  private open(): Promise<IDBDatabase> {
    return new Promise((resolve, reject) => {
      const giveUp = () => reject(new DOMException("IndexedDB cannot be opened.", BLOCKED));
      if (!this.api.indexedDB) return giveUp();
      const request = this.api.indexedDB.open(DATABASE_NAME, VERSION);
      const timer = setTimeout(giveUp, OPEN_LIMIT_MS);
      request.onblocked = giveUp;
      request.onerror = () => reject(request.error);
      request.onupgradeneeded = () => createStores(request.result);
      request.onsuccess = () => {
        clearTimeout(timer);
        // Holding on would block the upgrade of a newer version.
        request.result.onversionchange = () => request.result.close();
        resolve(request.result);
      };
    });
  }
}

/** Whether storage itself failed, as opposed to the work that was given to it. */
export function isStorageFailure(error: unknown): error is DOMException {
  return error instanceof DOMException && !error.name.startsWith("Data");
}

export function isQuotaFull(error: DOMException): boolean {
  return error.name === "QuotaExceededError";
}

function createStores(connection: IDBDatabase): void {
  for (const [name, { key, indexes = {} }] of Object.entries(LAYOUT)) {
    const store = connection.createObjectStore(name, { keyPath: key });
    for (const [index, keyPath] of Object.entries(indexes)) store.createIndex(index, keyPath);
  }
}

function settled<Result>(request: IDBRequest<Result>): Promise<Result> {
  return new Promise((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error);
  });
}
