// What a browser's tab remembers across reloads.

/** @type {(name: string) => any} */
export const recall = (name) => JSON.parse(sessionStorage.getItem(`plygrid-${name}`) ?? "null");

/** @type {(name: string, value: unknown) => void} */
export function remember(name, value) {
  try {
    sessionStorage.setItem(`plygrid-${name}`, JSON.stringify(value));
  } catch {
    // There is no room for it. Back still leads to it, through the history.
  }
}
