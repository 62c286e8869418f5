// What the server's pages cannot do alone. Each module has one job, and this starts them.

import { all, reveal } from "./dom.js";
import * as drafts from "./drafts.js";
import * as filters from "./filters.js";
import * as keys from "./keys.js";
import { markHit } from "./marks.js";
import * as place from "./place.js";
import * as reader from "./reader.js";

const COPIED_MS = 1500;

/** @param {HTMLElement} button */
async function copy(button) {
  const label = button.dataset.label ?? button.textContent ?? "";
  button.dataset.label = label;
  button.textContent = await navigator.clipboard.writeText(button.dataset.copy ?? "").then(
    () => "Copied",
    () => "Cannot copy",
  );
  setTimeout(() => button.replaceChildren(label), COPIED_MS);
}

for (const module of [drafts, filters, keys, reader]) module.start();
for (const button of all("[data-copy]")) button.addEventListener("click", () => copy(button));
for (const button of all("[data-back]")) button.addEventListener("click", () => history.back());

const hit = markHit();
if (!place.start()) {
  hit?.scrollIntoView({ block: hit.offsetHeight > innerHeight ? "start" : "center" });
  for (const entry of all(".queue [aria-current]")) reveal(entry, entry.closest("ol"));
  if (!document.querySelector("[autofocus], :focus")) all(".entry-open")[0]?.focus({ preventScroll: true });
}
