// Marks the words of the hit that opened this page. The address has them as `mark`, and the hit's snippet as `near`.

import { all } from "./dom.js";

/** A letter or digit of a script that puts spaces between its words. */
const IN_WORD = String.raw`[[\p{L}\p{N}]--[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}\p{sc=Hangul}\p{sc=Thai}]]`;
/** How many characters of a snippet lie before its first match at most, and after it. */
const REACH = 170;

/**
 * Finds any of some phrases as whole words, whatever marks stand between them.
 * @param {string[]} phrases
 */
function patternOf(phrases) {
  const isInWord = new RegExp(IN_WORD, "v");
  const source = (/** @type {string} */ phrase) => {
    const words = phrase.split(" ").map((word) => word.replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&"));
    const before = isInWord.test(phrase.at(0) ?? "") ? `(?<!${IN_WORD})` : "";
    const after = isInWord.test(phrase.at(-1) ?? "") ? `(?!${IN_WORD})` : "";
    return `${before}${words.join(String.raw`[^\p{L}\p{N}]{1,8}`)}${after}`;
  };
  const longestFirst = phrases.toSorted((one, other) => other.length - one.length);
  return new RegExp(longestFirst.map(source).join("|"), "giv");
}

/**
 * Wraps each match in `<mark>`, in several if it runs over the edge of an element.
 * @param {HTMLElement} element
 * @param {RegExp} pattern
 * @returns {{ mark: HTMLElement, around: string }[]} The matches, each with the text around it.
 */
function markIn(element, pattern) {
  const walker = document.createTreeWalker(element, NodeFilter.SHOW_TEXT);
  /** @type {{ node: Text, start: number }[]} */
  const pieces = [];
  let text = "";
  while (walker.nextNode()) {
    const node = /** @type {Text} */ (walker.currentNode);
    pieces.push({ node, start: text.length });
    text += node.data;
  }
  // From the end, so that splitting a node moves nothing that is still to be marked.
  const found = [...text.matchAll(pattern)].reverse().flatMap(({ index, 0: { length } }) => {
    const touched = pieces.filter(({ node, start }) => start < index + length && start + node.length > index);
    const marks = touched.map(({ node, start }) => {
      const [range, mark] = [new Range(), document.createElement("mark")];
      range.setStart(node, Math.max(0, index - start));
      range.setEnd(node, Math.min(node.length, index + length - start));
      range.surroundContents(mark);
      return mark;
    });
    return marks.slice(0, 1).map((mark) => ({ mark, around: text.slice(Math.max(0, index - REACH), index + REACH) }));
  });
  return found.reverse();
}

/**
 * Each word with the one after it.
 * @param {string} text
 */
function pairsOf(text) {
  const words = text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
  return new Set(words.map((word, index) => `${word} ${words[index + 1] ?? ""}`));
}

/** @returns {HTMLElement | undefined} The mark in the snippet that was clicked, else the message in focus. */
export function markHit() {
  const address = new URLSearchParams(location.search);
  const phrases = address.get("mark")?.split("|").filter(Boolean) ?? [];
  const places = all("[data-marked], .focus:not(.focus .focus)");
  const found = phrases.length > 0 ? places.flatMap((place) => markIn(place, patternOf(phrases))) : [];
  const wanted = pairsOf(address.get("near") ?? "");
  const likeness = found.map(({ around }) => [...pairsOf(around)].filter((pair) => wanted.has(pair)).length);
  const best = found[likeness.indexOf(Math.max(...likeness))]?.mark;
  best?.classList.add("clicked");
  return best ?? all(".focus")[0];
}
