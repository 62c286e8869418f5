// What the other modules share.

/**
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {HTMLElement[]}
 */
export function all(selector, within = document) {
  return [...within.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);
}

/**
 * @param {unknown} target
 * @returns {target is HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement}
 */
export function isField(target) {
  return (
    target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement || target instanceof HTMLSelectElement
  );
}

/**
 * The link that an event happened in.
 * @param {Event} event
 */
export function linkOf(event) {
  return event.target instanceof Element ? event.target.closest("a") : null;
}

/** @param {Response} response */
export async function pageOf(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/**
 * Scrolls a list to one of its items, without moving the page.
 * @param {HTMLElement} item
 * @param {HTMLElement | null} list
 */
export function reveal(item, list) {
  list?.scrollTo(0, item.offsetTop - list.clientHeight / 3);
}

/** A name for the present entry of the browser's history, which it still has after Back and after a reload. */
export function visitId() {
  if (!history.state?.id) history.replaceState({ id: crypto.randomUUID() }, "");
  return String(history.state.id);
}

/**
 * Keeps a value for as long as the tab is open, or with `undefined` forgets it.
 * @param {string} key
 * @param {unknown} value
 */
export function remember(key, value) {
  try {
    if (value === undefined) sessionStorage.removeItem(key);
    else sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    // Storage may be full or forbidden, and the page works without it.
  }
}

/** @param {string} key */
export function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key) ?? "null");
  } catch {
    return null;
  }
}
