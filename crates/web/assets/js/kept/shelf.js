// What the browser keeps for the page: values under keys that are lists, in IndexedDB.
// docs/stored-formats.md has the keys.

const STORE = "kept";
const VERSION = 1;

/** @typedef {(string | number)[]} Key */

/** @type {Map<string, unknown>} What the browser would not take lasts as long as the page. */
const unsaved = new Map();

/** Fires `full` when the browser has refused to keep something. */
export const shelfEvents = new EventTarget();

/** @type {Promise<IDBDatabase>} */
const database = new Promise((resolve, reject) => {
  // Two coordinators may stand behind one proxy.
  const opening = indexedDB.open(`plygrid ${location.pathname}`, VERSION);
  opening.onupgradeneeded = () => opening.result.createObjectStore(STORE);
  opening.onsuccess = () => resolve(opening.result);
  opening.onerror = () => reject(opening.error);
});
database.catch(() => {});

/**
 * @template T
 * @param {IDBTransactionMode} mode
 * @param {(store: IDBObjectStore) => IDBRequest<T> | void} use
 * @returns {Promise<T | undefined>}
 */
async function transact(mode, use) {
  const transaction = (await database).transaction(STORE, mode);
  const request = use(transaction.objectStore(STORE));
  return new Promise((resolve, reject) => {
    transaction.oncomplete = () => resolve(request?.result);
    transaction.onabort = () => reject(transaction.error);
  });
}

/** @param {Key} prefix A list sorts after any text or number. */
const under = (prefix) => IDBKeyRange.bound(prefix, [...prefix, []]);

/** @type {(key: Key) => Promise<any>} */
export const get = async (key) =>
  unsaved.get(String(key)) ??
  transact("readonly", (store) => store.get(key)).catch(() => undefined);

/** @param {Key} prefix */
const unsavedUnder = (prefix) => [...unsaved].filter(([key]) => `${key},`.startsWith(`${prefix},`));

/** @type {(prefix: Key) => Promise<any[]>} In the order of their keys, and then the unsaved. */
export async function all(prefix) {
  const saved = await transact("readonly", (store) => store.getAll(under(prefix))).catch(() => []);
  return [...(saved ?? []), ...unsavedUnder(prefix).map(([, value]) => value)];
}

/** @param {[Key, unknown][]} pairs All of them are kept, or none. */
export async function put(pairs) {
  try {
    await transact("readwrite", (store) => pairs.forEach(([key, value]) => store.put(value, key)));
    for (const [key] of pairs) unsaved.delete(String(key));
  } catch {
    for (const [key, value] of pairs) unsaved.set(String(key), value);
    shelfEvents.dispatchEvent(new Event("full"));
  }
}

/** @param {Key[]} prefixes */
export async function drop(...prefixes) {
  for (const [key] of prefixes.flatMap(unsavedUnder)) unsaved.delete(key);
  await transact("readwrite", (store) =>
    prefixes.forEach((each) => store.delete(under(each))),
  ).catch(() => {});
}
