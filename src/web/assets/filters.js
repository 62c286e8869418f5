// The forms that only read. Each leads to an address, and what it shows is always what the address says.

import { all, isField, linkOf, pageOf, recall, remember } from "./dom.js";
import { discardDraft, restoreDraft } from "./drafts.js";

/** How long typing has to pause before a search starts. */
const TYPING_PAUSE_MS = 120;
/** The key of the name of the filter that has just loaded this page. */
const CHANGED = "changed filter";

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

/**
 * A period is a week or a range of dates, so setting one clears the other.
 * @param {Event} event
 */
function keepOnePeriod({ target }) {
  if (!isField(target) || !target.form) return;
  const others = { week: ["since", "until"], since: ["week"], until: ["week"] }[target.name] ?? [];
  for (const other of others.map((name) => target.form?.elements.namedItem(name))) {
    if (isField(other)) other.value = "";
  }
}

/**
 * Gives a link what has been typed since the page made it. SQL that has not been run is not what the page shows.
 * @param {HTMLAnchorElement} link
 * @param {HTMLFormElement} form
 * @returns {boolean} Whether there was any.
 */
function carry(link, form) {
  const [url, now] = [new URL(link.href), addressOf(form).searchParams];
  const typed = [...form.querySelectorAll("input")].filter((field) =>
    field.type === "checkbox" ? field.checked !== field.defaultChecked : field.value !== field.defaultValue,
  );
  const chosen = [...form.querySelectorAll("select")].filter(
    (field) => field.value !== (field.querySelector("[selected]")?.getAttribute("value") ?? ""),
  );
  const names = [...typed, ...chosen].map((field) => field.name);
  for (const name of names.filter((it) => !link.dataset.step || it.startsWith("p."))) {
    const value = now.get(name);
    if (value === null) url.searchParams.delete(name);
    else url.searchParams.set(name, value);
  }
  now.delete(link.dataset.drop ?? "");
  link.search = String(link.dataset.drop ? now : url.searchParams);
  return names.length > 0;
}

/** @param {string} message */
function showError(message) {
  const alert = Object.assign(document.createElement("p"), { className: "error", role: "alert", textContent: message });
  document.getElementById("results")?.replaceChildren(alert);
}

/**
 * Replaces the parts of this page that are marked `data-swap` with those of another, and the links of its sidebar.
 * @param {Document} page
 */
function swapIn(page) {
  const focused = isField(document.activeElement) ? document.activeElement : undefined;
  for (const part of all("[data-swap]")) part.replaceChildren(...(page.getElementById(part.id)?.childNodes ?? []));
  for (const link of all("[data-go]", page)) {
    all(`[data-go="${link.dataset.go}"]`)[0]?.setAttribute("href", link.getAttribute("href") ?? "");
  }
  if (focused && !focused.isConnected) document.getElementsByName(focused.name)[0]?.focus();
  document.title = page.title;
}

/**
 * Has a form show its results in place. A request that is given up stops its query on the server too.
 * @param {HTMLFormElement} form
 * @returns {() => void} What applies it.
 */
function makeLive(form) {
  const isSearch = form.dataset.live === "typing";
  let latest = new AbortController();
  let pause = 0;
  let shown = location.search;
  async function load() {
    clearTimeout(pause);
    latest.abort();
    const request = new AbortController();
    const url = addressOf(form);
    latest = request;
    form.ariaBusy = "true";
    // Each query that is run is a step in the history, but each letter of a search is not.
    discardDraft(form);
    if (isSearch || url.search === shown) history.replaceState(history.state, "", url);
    else history.pushState(null, "", url);
    shown = url.search;
    try {
      const response = await fetch(url, { signal: request.signal });
      const page = await pageOf(response);
      const said = (page.querySelector("[role=alert]") ?? page.body).textContent;
      if (!response.ok) showError(said || `The server answered: ${response.statusText}.`);
      else {
        swapIn(page);
        restoreDraft(form);
      }
    } catch {
      if (!request.signal.aborted) showError("The server does not answer. Is obs serve still running?");
    }
    if (request === latest) form.ariaBusy = "false";
  }
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    load();
  });
  form.addEventListener("input", ({ target }) => {
    if (!isSearch) return;
    if (isField(target) && target.id !== "search") {
      (target.closest(".field") ?? target).classList.toggle("set", target.value !== "");
    }
    clearTimeout(pause);
    pause = setTimeout(load, TYPING_PAUSE_MS);
  });
  form.querySelector("[data-stop]")?.addEventListener("click", () => {
    latest.abort();
    showError("The query was stopped.");
  });
  addEventListener("popstate", () => location.search === shown || location.reload());
  return load;
}

/**
 * Has a form of filters apply a choice at once.
 * @param {HTMLFormElement} form
 * @returns {() => void} What applies it.
 */
function makeAutomatic(form) {
  // A date that is being typed changes with every digit, so that waits for Enter or for leaving the field.
  let isTyping = false;
  // A link that is being clicked carries what was typed, and loading a page would get in its way.
  let isOnLink = false;
  const initial = addressOf(form).href;
  const apply = () => {
    if (isOnLink || addressOf(form).href === initial) return;
    remember(CHANGED, document.activeElement?.matches("select:focus-visible") && document.activeElement.ariaLabel);
    location.assign(addressOf(form));
  };
  form.addEventListener("keydown", (event) => {
    isTyping = event.target instanceof HTMLInputElement && event.target.type !== "checkbox";
    if (!isTyping || event.key !== "Enter") return;
    event.preventDefault();
    apply();
  });
  addEventListener("pointerdown", (event) => {
    [isTyping, isOnLink] = [false, linkOf(event) !== null];
  });
  for (const type of ["click", "keydown"]) {
    addEventListener(type, () => (isOnLink = false), { capture: true });
  }
  form.addEventListener("change", () => isTyping || apply());
  form.addEventListener("focusout", (event) => {
    if (!(event.relatedTarget instanceof Node && form.contains(event.relatedTarget))) apply();
  });
  // Back can bring up this very page, with the choice still made that led away from it.
  addEventListener("pageshow", (event) => event.persisted && form.reset());
  all("select", form)
    .find((select) => select.ariaLabel === recall(CHANGED))
    ?.focus();
  remember(CHANGED, undefined);
  return apply;
}

export function start() {
  const form = document.querySelector("[data-live], [data-auto]");
  if (!(form instanceof HTMLFormElement)) return;
  form.addEventListener("input", keepOnePeriod);
  const apply = "live" in form.dataset ? makeLive(form) : makeAutomatic(form);
  document.addEventListener("click", (event) => {
    const link = linkOf(event);
    // A download leaves the page where it is, which then has to catch up with it.
    if (link?.matches("[data-carry][href]") && carry(link, form) && link.matches("[download]")) setTimeout(apply);
  });
}
