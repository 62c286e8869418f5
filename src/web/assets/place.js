// After Back or a reload, the page is as it was left: scrolled, unfolded, and with the focus on the link that was
// followed. Pages are never cached and a session's turns come later, so the browser cannot do that alone.

import { all, linkOf, recall, remember, visitId } from "./dom.js";
import { currentTurn, loadMore, showFrom } from "./reader.js";

/**
 * @typedef {object} Place
 * @property {number} top How far the window was scrolled.
 * @property {number[][]} lists How far each box that scrolls by itself was, down and across.
 * @property {string[]} open
 * @property {{ href: string, index: number }} [link] The link that was followed, among those with its address.
 * @property {{ id: string, top: number, query: string }} [message] The one at the top of a session's page.
 */

const SCROLLING = "[data-scrolls], .scroll";

/** Each `<details>` under a name that it has again when the page is loaded anew. A decision's comes with its draft. */
function folds() {
  const unnamed = all("details:not([id], .actions *, #turns *)").map((fold, index) => ({ name: `${index}`, fold }));
  return [...unnamed, ...all("details[id]").map((fold) => ({ name: `#${fold.id}`, fold }))];
}

/** @param {string} href */
function linksTo(href) {
  return all("main a").filter((link) => link.getAttribute("href") === href);
}

function topMessage() {
  const turn = currentTurn();
  if (!turn || (all("#turns")[0]?.getBoundingClientRect().top ?? 0) > 0) return undefined;
  const messages = all(".turn, .turn > .said, .turn > .steps > [id]", turn);
  const message = messages.findLast((it) => it.getBoundingClientRect().top <= 0) ?? messages[0];
  return message && { id: message.id, top: message.getBoundingClientRect().top, query: turn.dataset.query ?? "" };
}

/** @param {Place} place */
async function restore({ top, lists, open, link, message }) {
  if (message && !document.getElementById(message.id)) await showFrom(message.query);
  // With nothing below it, a message could not be scrolled to the top.
  if (message) await Promise.all(all("#turns > [data-eager]").map(loadMore));
  for (const { name, fold } of folds()) if (open.includes(name)) fold.setAttribute("open", "");
  await Promise.all(all("[open] > .inside > .more:only-child").map(loadMore));
  for (const [index, list] of all(SCROLLING).entries()) list.scrollTo(lists[index]?.[1] ?? 0, lists[index]?.[0] ?? 0);
  if (link) linksTo(link.href)[link.index]?.focus({ preventScroll: true });
  const anchor = message && document.getElementById(message.id);
  if (anchor) scrollBy(0, anchor.getBoundingClientRect().top - message.top);
  else scrollTo(0, top);
}

/** @returns {boolean} Whether the page has been here before, and so goes back to its place. */
export function start() {
  /** @type {Place["link"]} */
  let link;
  let key = `place ${visitId()}`;
  document.addEventListener("click", (event) => {
    const [clicked, href] = [linkOf(event), linkOf(event)?.getAttribute("href")];
    if (clicked && href) link = { href, index: linksTo(href).indexOf(clicked) };
    // The editor adds steps to the history. By the time of `pagehide`, the browser may be at another.
    key = `place ${visitId()}`;
  });
  addEventListener("pagehide", () => {
    const open = folds().flatMap(({ name, fold }) => (fold.hasAttribute("open") ? [name] : []));
    const lists = all(SCROLLING).map((list) => [list.scrollTop, list.scrollLeft]);
    remember(key, { top: scrollY, lists, open, link, message: topMessage() });
  });
  history.scrollRestoration = "manual";
  /** @type {Place | null} */
  const place = recall(key);
  link = place?.link;
  if (place) restore(place);
  return place !== null;
}
