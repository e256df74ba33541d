// Draws the coloured copy of the text that lies under the transparent text area.

import { el } from "../dom.js";
import { read } from "../language/statements.js";

/**
 * @typedef {{ start: number, end: number, severity: "error" | "warning" }} Mark
 * @typedef {[text: string, classes: string]} Piece
 */

/** A longer text has no colours, so that typing stays quick. */
const LONGEST_COLOURED = 200_000;

/**
 * @param {string} source
 * @param {Mark[]} marks
 * @returns {Piece[][]}
 */
function linesOf(source, marks) {
  const tokens = source.length > LONGEST_COLOURED ? [] : read(source).tokens;
  const edges = [...tokens, ...marks].flatMap(({ start, end }) => [start, end]);
  const cuts = Uint32Array.from(new Set([0, source.length, ...edges])).sort();
  /** @type {Piece[][]} */
  const lines = [[]];
  let next = 0;
  cuts.subarray(0, -1).forEach((start, at) => {
    while (tokens[next]?.end <= start) next += 1;
    const kind = tokens[next]?.start <= start ? tokens[next].kind : "";
    const mark = marks.find((mark) => mark.start <= start && start < mark.end);
    const classes = mark ? `${kind} marked ${mark.severity}` : kind;
    for (const [row, text] of source
      .slice(start, cuts[at + 1])
      .split("\n")
      .entries()) {
      if (row > 0) lines.push([]);
      if (text) lines[lines.length - 1].push([text, classes]);
    }
  });
  return lines;
}

/** @param {Piece[]} pieces */
function line(pieces) {
  return el(
    "div",
    "line",
    pieces.map(([text, classes]) => (classes ? el("span", classes, text) : text)),
  );
}

/**
 * Gives a function that paints a text, and replaces only the lines that differ from the last one's.
 * @param {HTMLElement} backdrop
 * @returns {(source: string, marks: Mark[]) => void}
 */
export function painter(backdrop) {
  /** @type {string[]} */
  let painted = [];
  return (source, marks) => {
    const lines = linesOf(source, marks);
    const keys = lines.map((pieces) => JSON.stringify(pieces));
    const shorter = Math.min(keys.length, painted.length);
    let [before, after] = [0, 0];
    while (before < shorter && keys[before] === painted[before]) before += 1;
    while (before + after < shorter && keys.at(-1 - after) === painted.at(-1 - after)) after += 1;

    const stale = new Range();
    stale.setStart(backdrop, before);
    stale.setEnd(backdrop, painted.length - after);
    stale.deleteContents();
    const fresh = new DocumentFragment();
    for (const pieces of lines.slice(before, lines.length - after)) fresh.append(line(pieces));
    stale.insertNode(fresh);
    painted = keys;
  };
}
