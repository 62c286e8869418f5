// What the server's pages cannot do alone: results as you type, keys, further turns, and marking a hit's words.

/** How long typing has to pause before a search starts. */
const TYPING_PAUSE_MS = 120;
/** How long `g` waits for the key that says where to go. */
const CHORD_MS = 1500;
const COPIED_MS = 1500;

/**
 * @param {string} selector
 * @param {ParentNode} within
 * @returns {HTMLElement[]}
 */
function all(selector, within = document) {
  return [...within.querySelectorAll(selector)].filter((element) => element instanceof HTMLElement);
}

/**
 * The address that a form leads to, without its empty fields.
 * @param {HTMLFormElement} form
 */
function addressOf(form) {
  const url = new URL(form.action);
  url.search = url.hash = "";
  for (const [name, value] of new FormData(form)) {
    if (value !== "") url.searchParams.set(name, String(value));
  }
  return url;
}

/** @param {string} message */
function showError(message) {
  const alert = Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent: message });
  document.getElementById("results")?.replaceChildren(alert);
}

/** @param {Response} response */
async function pageOf(response) {
  return new DOMParser().parseFromString(await response.text(), "text/html");
}

/**
 * Replaces the parts of this page that are marked `data-swap` with those of another.
 * @param {Response} response
 */
async function swapIn(response) {
  const page = await pageOf(response);
  if (!response.ok) {
    const said = (page.querySelector("[role=alert]") ?? page.body).textContent;
    return showError(said || `The server answered: ${response.statusText}.`);
  }
  for (const part of all("[data-swap]")) part.replaceChildren(...(page.getElementById(part.id)?.childNodes ?? []));
  document.title = page.title;
}

/**
 * Has a form show its results in place. A request that is given up stops its query on the server too.
 * @param {HTMLFormElement} form
 */
function makeLive(form) {
  let latest = new AbortController();
  let pause = 0;
  async function load() {
    clearTimeout(pause);
    latest.abort();
    const request = new AbortController();
    const url = addressOf(form);
    latest = request;
    form.ariaBusy = "true";
    try {
      await swapIn(await fetch(url, { signal: request.signal }));
      history.replaceState(null, "", url);
    } catch {
      if (!request.signal.aborted) showError("The server does not answer. Is obs serve still running?");
    }
    if (request === latest) form.ariaBusy = "false";
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    load();
  });
  form.addEventListener("input", () => {
    if (form.dataset.live !== "typing") return;
    clearTimeout(pause);
    pause = setTimeout(load, TYPING_PAUSE_MS);
  });
  form.querySelector("[data-stop]")?.addEventListener("click", () => {
    latest.abort();
    showError("The query was stopped.");
  });
}

/**
 * Has a form of filters apply a choice at once.
 * @param {HTMLFormElement} form
 */
function makeAutomatic(form) {
  // A date that is being typed changes with every digit, so that waits for Enter or for leaving the field.
  let isTyping = false;
  const initial = addressOf(form).href;
  const apply = () => addressOf(form).href !== initial && location.assign(addressOf(form));
  form.addEventListener("keydown", (event) => {
    isTyping = event.target instanceof HTMLInputElement;
    if (isTyping && event.key === "Enter") apply();
  });
  form.addEventListener("pointerdown", () => {
    isTyping = false;
  });
  form.addEventListener("change", () => isTyping || apply());
  form.addEventListener("focusout", (event) => {
    if (!(event.relatedTarget instanceof Node && form.contains(event.relatedTarget))) apply();
  });
}

/**
 * Moves the focus along the page's items.
 * @param {1 | -1} step
 */
function moveFocus(step) {
  const items = all("[data-item]").filter((item) => item.checkVisibility());
  let at = items.findIndex((item) => item.contains(document.activeElement));
  if (at < 0) at = items.findIndex((item) => item.ariaCurrent);
  if (at + step < 0 && step < 0) document.getElementById("search")?.focus();
  items[at + step]?.focus();
}

/** The turn that is being read: the focused one if it is in view, else the first that is. */
function currentTurn() {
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
function moveTurn(step) {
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

/**
 * Scrolls a list to one of its items, without moving the page.
 * @param {HTMLElement} item
 * @param {HTMLElement | null} list
 */
function reveal(item, list) {
  list?.scrollTo(0, item.offsetTop - list.clientHeight / 3);
}

/**
 * Puts the turns that a link leads to in its place. If that fails the link stays, to be followed as any other.
 * @param {HTMLAnchorElement} link
 */
async function loadTurns(link) {
  if (link.ariaBusy) return;
  link.ariaBusy = "true";
  const response = await fetch(link.href).catch(() => undefined);
  if (!response?.ok) return;
  const neighbour = link.nextElementSibling;
  const top = neighbour?.getBoundingClientRect().top ?? 0;
  link.replaceWith(...all(`.turn-frame, .more[rel="${link.rel}"]`, await pageOf(response)));
  if (neighbour) scrollBy(0, neighbour.getBoundingClientRect().top - top);
  watchForTheEnd();
}

function watchForTheEnd() {
  const link = document.querySelector('.more[rel="next"]');
  if (!(link instanceof HTMLAnchorElement)) return;
  const load = (/** @type {IntersectionObserverEntry[]} */ seen) =>
    seen.some((it) => it.isIntersecting) && loadTurns(link);
  new IntersectionObserver(load, { rootMargin: "100%" }).observe(link);
}

/**
 * Follows a link within the reader in place, and leaves an address that leads to the same place when loaded anew.
 * @param {MouseEvent} event
 */
function followInReader(event) {
  const link = event.target instanceof Element ? event.target.closest("a") : null;
  if (!link || link.ariaBusy || event.ctrlKey || event.metaKey || event.shiftKey) return;
  const target = link.pathname === location.pathname ? document.getElementById(link.hash.slice(1)) : null;
  const turn = target?.closest(".turn-frame");
  if (link.matches(".more")) {
    event.preventDefault();
    loadTurns(link);
  } else if (turn instanceof HTMLElement) {
    event.preventDefault();
    history.replaceState(null, "", `${turn.dataset.query}${link.hash}`);
    if (target?.matches(".turn")) goToTurn(turn);
  }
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
  const follow = (/** @type {string} */ selector) => () => all(selector)[0]?.click();
  if (isChord) return follow(`[data-go="${CSS.escape(event.key)}"]`);
  const search = document.getElementById("search");
  const move = document.getElementById("turns") ? moveTurn : moveFocus;
  /** @type {Record<string, () => void>} */
  const actions = {
    "/": search ? () => search.focus() : follow('[data-go="f"]'),
    "?": () => document.getElementById("keys")?.togglePopover(),
    "[": follow('[rel="prev"]'),
    "]": follow('[rel="next"]'),
    j: () => move(1),
    k: () => move(-1),
  };
  if (document.activeElement?.matches("a[data-item]")) {
    Object.assign(actions, { ArrowDown: actions.j, ArrowUp: actions.k });
  }
  return actions[event.key];
}

/**
 * Wraps each of some words in `<mark>`.
 * @param {HTMLElement} element
 * @param {string[]} words
 */
function markWords(element, words) {
  const escaped = words.map((word) => word.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  const pattern = new RegExp(`(${escaped.sort((a, b) => b.length - a.length).join("|")})`, "i");
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  const texts = [];
  while (walker.nextNode()) texts.push(/** @type {Text} */ (walker.currentNode));
  for (const text of texts) {
    const pieces = text.data.split(pattern);
    const mark = (/** @type {string} */ word) => Object.assign(document.createElement("mark"), { textContent: word });
    if (pieces.length > 1) text.replaceWith(...pieces.map((piece, index) => (index % 2 ? mark(piece) : piece)));
  }
}

/** @param {HTMLElement} button */
async function copy(button) {
  const label = button.textContent;
  button.textContent = await navigator.clipboard.writeText(button.dataset.copy ?? "").then(
    () => "Copied",
    () => "Cannot copy",
  );
  setTimeout(() => button.replaceChildren(label ?? ""), COPIED_MS);
}

for (const form of document.forms) {
  if ("live" in form.dataset) makeLive(form);
  if ("auto" in form.dataset) makeAutomatic(form);
}
for (const button of all("[data-copy]")) button.addEventListener("click", () => copy(button));
for (const button of all("[data-back]")) button.addEventListener("click", () => history.back());
for (const change of all(".actions details")) {
  change.addEventListener("toggle", () => all("[required], button", change)[0]?.focus());
}

document.addEventListener("keydown", (event) => {
  const { target } = event;
  const isField =
    target instanceof HTMLInputElement || target instanceof HTMLTextAreaElement || target instanceof HTMLSelectElement;
  const action = isField ? actionInField(event, target) : actionOnPage(event);
  if (action && !event.isComposing) {
    event.preventDefault();
    action();
  }
});

for (const entry of all(".queue [aria-current]")) reveal(entry, entry.closest("ol"));

const words = new URLSearchParams(location.search).get("mark")?.split(" ").filter(Boolean) ?? [];
if (words.length > 0) for (const element of all("[data-marked], .focus")) markWords(element, words);
all(":is([data-marked], .focus) mark").concat(all(".focus"))[0]?.scrollIntoView({ block: "center" });

for (const reader of all(".reader")) {
  reader.addEventListener("click", followInReader);
  addEventListener("scroll", markCurrentTurn, { passive: true });
  markCurrentTurn();
  watchForTheEnd();
}
