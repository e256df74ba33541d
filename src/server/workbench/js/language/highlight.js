// Source in colours.

/** @import { Token } from "./tokens.js" */
import { el } from "../dom.js";
import { clip } from "../wording.js";
import { read } from "./statements.js";

const LONGEST = 50_000;
const PHRASE_ENDS = new Set([",", ":-", "=>", "and", "or", "{"]);

/**
 * A single line wraps between its phrases where it can, so that a selector or a date stays whole.
 * @param {string} text
 * @param {number} longest
 */
export function code(text, longest = LONGEST) {
  const source = clip(text, longest);
  const isOneLine = !source.includes("\n");
  const element = el("code");
  let phrase = element;
  /** @type {Token | undefined} */
  let last;
  for (const token of read(source).tokens) {
    const startsPhrase = isOneLine && (!last || PHRASE_ENDS.has(last.text));
    (startsPhrase ? element : phrase).append(source.slice(last?.end ?? 0, token.start));
    if (startsPhrase) phrase = element.appendChild(el("span", "phrase"));
    phrase.append(el("span", token.kind, token.text));
    last = token;
  }
  return element;
}

/**
 * A sentence of the server's, in which source stands between backticks.
 * @param {string} text
 */
export function prose(text) {
  return clip(text, LONGEST)
    .split(/`([^`]+)`/)
    .map((piece, at) => (at % 2 === 1 ? el("code", "inline", piece) : piece));
}
