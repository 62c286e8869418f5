// What was typed and not yet sent survives a link, Back and a reload. A form that writes is sent once.

import { all, isField, recall, remember, visitId } from "./dom.js";

/** The key of the draft that was sent last. It is kept until a page says that the write is done. */
const SENT = "sent";
/** For so long a form is not sent again. After that, its first request may have been given up. */
const RESEND_MS = 3000;

/**
 * A form that writes names what it is about. The editor's draft belongs to its place in the history.
 * @param {HTMLFormElement} form
 */
function keyOf(form) {
  return `draft ${form.dataset.draft ?? visitId()}`;
}

/** @param {HTMLFormElement} form */
export function discardDraft(form) {
  remember(keyOf(form), undefined);
}

/** @param {HTMLFormElement} form */
export function restoreDraft(form) {
  for (const [name, value] of Object.entries(recall(keyOf(form)) ?? {})) {
    const field = form.elements.namedItem(name);
    if (field instanceof HTMLInputElement && field.type === "checkbox") field.checked = Boolean(value);
    else if (isField(field)) field.value = value;
    if (value && !document.querySelector("[name=change][open]")) form.closest("details")?.setAttribute("open", "");
  }
}

/** @param {HTMLFormElement} form */
function keepDraft(form) {
  restoreDraft(form);
  form.addEventListener("input", ({ target }) => {
    if (!isField(target)) return;
    const isOff = target instanceof HTMLInputElement && target.type === "checkbox" && !target.checked;
    remember(keyOf(form), { ...recall(keyOf(form)), [target.name]: isOff ? "" : target.value });
  });
  form.querySelector("[data-discard]")?.addEventListener("click", () => discardDraft(form));
}

/** @param {HTMLFormElement} form */
function sendOnce(form) {
  let sentAt = Number.NEGATIVE_INFINITY;
  form.addEventListener("submit", (event) => {
    if (event.timeStamp - sentAt < RESEND_MS) return event.preventDefault();
    sentAt = event.timeStamp;
    remember(SENT, keyOf(form));
  });
  addEventListener("pageshow", () => {
    sentAt = Number.NEGATIVE_INFINITY;
  });
}

export function start() {
  // A refused form is the answer to a POST, which Back and a reload would ask to send again.
  const { address } = document.body.dataset;
  if (address) history.replaceState(history.state, "", address);
  if (document.querySelector(".notice.done") && recall(SENT)) remember(recall(SENT), undefined);
  remember(SENT, undefined);

  for (const form of document.forms) {
    if (form.matches("[data-draft], .editor")) keepDraft(form);
    if (form.method === "post") sendOnce(form);
  }
  for (const summary of all(".actions summary")) {
    summary.addEventListener("click", (event) => {
      const details = summary.closest("details");
      if (!details || details.open) return;
      // The browser would open it only after this, too late for keys that are typed at once.
      event.preventDefault();
      details.open = true;
      all("[required], button", details)[0]?.focus();
    });
  }
}
