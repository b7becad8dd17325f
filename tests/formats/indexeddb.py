"""Copies the page's IndexedDB database to JSON and back, with its version, stores and indexes."""

DATABASE = "ai-mind-local-chat"
# Of the page's origin, and runs none of its code.
BLANK_PATH = "/icon.svg"

_DUMP = """async (name) => {
  const result = (request) =>
    new Promise((resolve) => (request.onsuccess = () => resolve(request.result)));
  const plain = async (value) => value instanceof Blob
    ? { blob: [...new Uint8Array(await value.arrayBuffer())], type: value.type }
    : value;
  const database = await result(indexedDB.open(name));
  const stores = {};
  for (const storeName of database.objectStoreNames) {
    const store = database.transaction(storeName).objectStore(storeName);
    const indexes = Object.fromEntries(
      [...store.indexNames].map((index) => [index, store.index(index).keyPath]),
    );
    const records = await result(store.getAll());
    for (const record of records)
      for (const key in record) record[key] = await plain(record[key]);
    stores[storeName] = { keyPath: store.keyPath, indexes, records };
  }
  database.close();
  return JSON.stringify({ version: database.version, stores });
}"""

_LOAD = """([name, { version, stores }]) => new Promise((resolve, reject) => {
  const native = (value) =>
    value?.blob ? new Blob([new Uint8Array(value.blob)], { type: value.type }) : value;
  const opening = indexedDB.open(name, version);
  opening.onupgradeneeded = () => {
    for (const [storeName, { keyPath, indexes, records }] of Object.entries(stores)) {
      const store = opening.result.createObjectStore(storeName, { keyPath });
      for (const [index, path] of Object.entries(indexes)) store.createIndex(index, path);
      for (const record of records) {
        for (const key in record) record[key] = native(record[key]);
        store.put(record);
      }
    }
  };
  opening.onerror = () => reject(opening.error);
  opening.onsuccess = () => resolve(opening.result.close());
})"""


def dump_database(page):
    """Leaves the app first, so that nothing writes meanwhile. Returns JSON text."""
    page.goto(BLANK_PATH)
    return page.evaluate(_DUMP, DATABASE)


def load_database(page, dump):
    page.goto(BLANK_PATH)
    page.evaluate(_LOAD, [DATABASE, dump])
