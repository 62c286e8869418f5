// The keyboard's shortcuts, which `?` lists.

import { all, isField } from "./dom.js";
import { moveTurn } from "./reader.js";

/** How long `g` waits for the key that says where to go. */
const CHORD_MS = 1500;

/**
 * Moves the focus along the page's items. In the queue that opens the entry, so that a decision's key is about it.
 * @param {1 | -1} step
 */
function moveFocus(step) {
  const items = all("[data-item][href]").filter((item) => item.checkVisibility());
  let at = items.findIndex((item) => item.contains(document.activeElement));
  if (at < 0) at = items.findIndex((item) => item.ariaCurrent);
  if (at + step < 0 && step < 0) document.getElementById("search")?.focus();
  const next = items[at + step];
  if (next?.closest(".queue") && all(".entry-open")[0]?.checkVisibility()) next.click();
  else next?.focus();
}

/**
 * @param {KeyboardEvent} event
 * @param {HTMLInputElement | HTMLTextAreaElement | HTMLSelectElement} field
 * @returns {(() => void) | undefined}
 */
function actionInField(event, field) {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return () => field.form?.requestSubmit();
  if (event.key === "Escape") return () => field.blur();
  if (event.key === "ArrowDown" && field.id === "search") return () => moveFocus(1);
  return undefined;
}

/** @param {string} selector */
function follow(selector) {
  return () => all(selector)[0]?.click();
}

let chordStart = Number.NEGATIVE_INFINITY;

/**
 * @param {KeyboardEvent} event
 * @returns {(() => void) | undefined}
 */
function actionOnPage(event) {
  // Some keyboards need Alt or AltGr for brackets, and AltGr counts as Ctrl with Alt.
  if (event.metaKey || (event.ctrlKey && !event.altKey)) return undefined;
  const isChord = event.timeStamp - chordStart < CHORD_MS;
  chordStart = event.key === "g" ? event.timeStamp : Number.NEGATIVE_INFINITY;
  if (isChord) return follow(`[data-go="${CSS.escape(event.key)}"]`);
  const search = document.getElementById("search");
  const move = document.getElementById("turns") ? moveTurn : moveFocus;
  const hasPages = document.querySelector(".pager, .more") !== null;
  /** @type {Record<string, () => void>} */
  const actions = {
    "/": search ? () => search.focus() : follow('[data-go="f"]'),
    "?": () => document.getElementById("keys")?.togglePopover(),
    "[": follow(hasPages ? '[rel="prev"]' : '[data-step="left"]'),
    "]": follow(hasPages ? '[rel="next"]' : '[data-step="right"]'),
    j: () => move(1),
    k: () => move(-1),
  };
  if (document.activeElement?.matches("a[data-item]")) {
    Object.assign(actions, { ArrowDown: actions.j, ArrowUp: actions.k });
  }
  for (const summary of all("summary[data-key]").filter((it) => it.checkVisibility() && !event.altKey)) {
    actions[summary.dataset.key ?? ""] = () => {
      summary.parentElement?.removeAttribute("open");
      summary.click();
    };
  }
  return actions[event.key];
}

export function start() {
  document.addEventListener("keydown", (event) => {
    const action = isField(event.target) ? actionInField(event, event.target) : actionOnPage(event);
    if (action && !event.isComposing) {
      event.preventDefault();
      action();
    }
  });
  // The queue is one stop for Tab, so that the open entry's buttons are the next. Arrows move within it.
  if (document.querySelector(".queue [aria-current]")) {
    for (const entry of all(".queue ol a:not([aria-current])")) entry.tabIndex = -1;
  }
}
