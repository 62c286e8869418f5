// The reader of a session: further turns as they are needed, the outline, and the range to export.

import { all, linkOf, pageOf, reveal } from "./dom.js";

/** The turn that is being read: the focused one if it is in view, else the first that is. */
export function currentTurn() {
  const inView = all(".turn-frame").filter((turn) => {
    const { top, bottom } = turn.getBoundingClientRect();
    return bottom > 0 && top < innerHeight;
  });
  return inView.find((turn) => turn.contains(document.activeElement)) ?? inView[0];
}

/** @param {Element | null | undefined} turn */
function goToTurn(turn) {
  if (turn?.matches(".more") && turn instanceof HTMLElement) turn.click();
  if (!turn?.matches(".turn-frame")) return;
  all("h2 a", turn)[0]?.focus({ preventScroll: true });
  turn.querySelector(".turn")?.scrollIntoView();
  markCurrentTurn();
}

/** @param {1 | -1} step */
export function moveTurn(step) {
  const turn = currentTurn();
  goToTurn(step > 0 ? turn?.nextElementSibling : turn?.previousElementSibling);
}

function markCurrentTurn() {
  const entry = all(`.turn-list a[href$="#turn-${currentTurn()?.dataset.turn}"]`)[0];
  if (!entry || entry.ariaCurrent) return;
  for (const other of all(".turn-list [aria-current]")) other.ariaCurrent = null;
  entry.ariaCurrent = "true";
  reveal(entry, entry.parentElement);
}

/** @param {string} address */
async function fetchTurns(address) {
  const response = await fetch(address).catch(() => undefined);
  return response?.ok ? (await pageOf(response)).getElementById("turns") : null;
}

/** @type {WeakMap<Element, Promise<void>>} */
const loads = new WeakMap();

/**
 * Puts the messages that a link leads to in its place. If that fails the link stays, to be followed as any other.
 * @param {Element} link
 */
export function loadMore(link) {
  async function load() {
    link.ariaBusy = "true";
    const turns = await fetchTurns(link.getAttribute("href") ?? "");
    if (!turns) return;
    const neighbour = link.nextElementSibling;
    const top = neighbour?.getBoundingClientRect().top ?? 0;
    // A sub-agent's messages go inside its own row, without the heading of their turn.
    const messages = link.closest(".inside") ? ".turn > :not(.turn-head)" : ".turn-frame";
    link.replaceWith(...all(`${messages}, :scope > .more[rel="${link.getAttribute("rel") ?? "next"}"]`, turns));
    if (neighbour) scrollBy(0, neighbour.getBoundingClientRect().top - top);
    watchForTheEnd();
    extendExport();
  }
  if (!loads.has(link)) loads.set(link, load());
  return loads.get(link);
}

/**
 * Shows the page that starts with a turn, in place of the turns that are there.
 * @param {string} query
 */
export async function showFrom(query) {
  const turns = await fetchTurns(query);
  if (turns) document.getElementById("turns")?.replaceChildren(...turns.childNodes);
  watchForTheEnd();
}

const nearing = new IntersectionObserver(
  (seen) => {
    for (const { isIntersecting, target } of seen) if (isIntersecting && target.checkVisibility()) loadMore(target);
  },
  { rootMargin: "100%" },
);

function watchForTheEnd() {
  for (const link of all(".more[data-eager]")) nearing.observe(link);
}

function exportFields() {
  return [...document.querySelectorAll(".export-range [type=number]")].filter((it) => it instanceof HTMLInputElement);
}

/** The export takes in further turns as they are shown, unless the user has set its range. */
function extendExport() {
  const [from, to] = exportFields();
  const shown = all(".turn-frame").map((turn) => Number(turn.dataset.turn));
  if (!from || !to || from.value !== from.defaultValue || to.value !== to.defaultValue) return;
  from.defaultValue = to.min = String(Math.min(from.valueAsNumber, ...shown));
  to.defaultValue = String(Math.max(to.valueAsNumber, ...shown));
}

/**
 * Follows a link within the reader in place, and leaves an address that leads to the same place when loaded anew.
 * @param {MouseEvent} event
 */
function followInReader(event) {
  const link = linkOf(event);
  if (!link || link.ariaBusy || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const target = link.pathname === location.pathname ? document.getElementById(link.hash.slice(1)) : null;
  const turn = target?.closest(".turn-frame");
  if (link.matches(".more")) {
    event.preventDefault();
    loadMore(link);
  } else if (turn instanceof HTMLElement) {
    event.preventDefault();
    history.replaceState(history.state, "", `${turn.dataset.query}${link.hash}`);
    if (target?.matches(".turn")) goToTurn(turn);
  }
}

export function start() {
  const reader = all(".reader")[0];
  if (!reader) return;
  reader.addEventListener("click", followInReader);
  const loadSubAgent = (/** @type {Event} */ { target }) => {
    const link = target instanceof Element && target.querySelector(":scope[open] > .inside > .more:only-child");
    if (link) loadMore(link);
  };
  reader.addEventListener("toggle", loadSubAgent, { capture: true });
  const [from, to] = exportFields();
  from?.addEventListener("input", () => to?.setAttribute("min", from.value));
  addEventListener("scroll", markCurrentTurn, { passive: true });
  markCurrentTurn();
  watchForTheEnd();
}
