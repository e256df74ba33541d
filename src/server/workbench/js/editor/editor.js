// The text area, and the problems that are marked in it.

/** @import { Problem } from "../types.js" */
/** @import { Mark } from "./painter.js" */
import { button, byId, el, fill } from "../dom.js";
import { read } from "../language/statements.js";
import { problemLine, severityOf } from "../results/problem.js";
import { painter } from "./painter.js";

/**
 * A stretch of the editor's text that is sent to the server.
 * @typedef {{ source: string, start: number, name?: string }} Excerpt
 */

const MOST_PROBLEMS = 50;

export const area = byId("source", HTMLTextAreaElement);
const backdrop = byId("backdrop", HTMLElement);
const list = byId("problems", HTMLElement);
const paint = painter(backdrop);

/** @type {Mark[]} */
let marks = [];

/** @param {string} text */
export function setText(text) {
  area.value = text;
  area.setSelectionRange(0, 0);
  showProblems([], { source: text, start: 0 });

  byId("page", HTMLElement).scrollTop = 0;
}

/**
 * The selection, or else the statement at the caret.
 * @returns {Excerpt}
 */
export function currentPart() {
  const { value, selectionStart, selectionEnd } = area;
  const selection = { start: selectionStart, end: selectionEnd };
  const atCaret = () =>
    read(value).statements.findLast(({ start }, at) => at === 0 || start <= selectionStart);
  const { start, end } = selectionStart < selectionEnd ? selection : (atCaret() ?? selection);
  return { source: value.slice(start, end), start };
}

/**
 * Otherwise it is in a stored rule or a data file, or has no place.
 * @param {Problem} problem
 * @param {Excerpt} excerpt
 */
export const liesIn = ({ span }, { name = "<request>" }) => span?.source === name;

/**
 * @param {Problem} problem
 * @param {Excerpt} excerpt
 * @returns {Mark | undefined}
 */
function markOf(problem, excerpt) {
  if (!problem.span || !liesIn(problem, excerpt)) return undefined;
  const { source, start: offset } = excerpt;
  const bytes = new TextEncoder().encode(source);
  const decoder = new TextDecoder("utf-8", { ignoreBOM: true });
  const [start, end] = [problem.span.start, problem.span.end].map(
    (at) => decoder.decode(bytes.subarray(0, at)).length,
  );
  // Where something is missing, what comes before the gap is marked.
  const visible = source.slice(start, end).trim() ? start : source.slice(0, start).search(/\S\s*$/u);
  return { start: offset + Math.max(visible, 0), end: offset + end, severity: severityOf(problem) };
}

/** @param {Mark} mark */
const lineOf = (mark) => area.value.slice(0, mark.start).split("\n").length;

/** @param {Mark} mark */
function goTo(mark) {
  area.focus({ preventScroll: true });
  area.setSelectionRange(mark.start, mark.end);
  backdrop.children[lineOf(mark) - 1]?.scrollIntoView({ block: "nearest" });
}

/**
 * @param {Problem[]} problems
 * @param {Excerpt} excerpt What the server found them in.
 */
export function showProblems(problems, excerpt) {
  if (!area.value.startsWith(excerpt.source, excerpt.start)) return;
  const placed = problems
    .slice(0, MOST_PROBLEMS)
    .map((problem) => ({ problem, mark: markOf(problem, excerpt) }));
  marks = placed.flatMap(({ mark }) => mark ?? []).sort((a, b) => a.start - b.start);
  paint(area.value, marks);
  const items = placed.map(({ problem, mark }) => {
    const jump = mark && button("link", () => goTo(mark), `line ${lineOf(mark)}`);
    return el("li", {}, problemLine(problem, jump));
  });
  fill(list, items);
}

export function goToNextProblem() {
  const next = marks.find(({ start }) => start > area.selectionStart) ?? marks[0];
  if (next) goTo(next);
}

/**
 * Replaces the selection. No other call leaves the change in the browser's undo history.
 * @param {string} text
 */
const type = (text) => document.execCommand("insertText", false, text);

/** @param {number} at */
const lineStart = (at) => area.value.slice(0, at).lastIndexOf("\n") + 1;

export function toggleComment() {
  const { value, selectionStart, selectionEnd } = area;
  const start = lineStart(selectionStart);
  const end = `${value}\n`.indexOf("\n", Math.max(selectionStart, selectionEnd - 1));
  const lines = value.slice(start, end).split("\n");
  const areComments = lines.every((line) => /^\s*(%|$)/.test(line));
  const toggled = lines
    .map((line) => (areComments ? line.replace(/% ?/, "") : line && `% ${line}`))
    .join("\n");
  area.focus();
  area.setSelectionRange(start, end);
  type(toggled);
  area.setSelectionRange(start, start + toggled.length);
}

area.addEventListener("keydown", (event) => {
  if (event.key !== "Enter" || event.ctrlKey || event.metaKey || event.isComposing) return;
  const line = area.value.slice(lineStart(area.selectionStart), area.selectionStart);
  const indent = line.trimEnd().endsWith(":-") ? "    " : /^ *(?=.*[^.\s]\s*$)/.exec(line)?.[0];
  if (indent && type(`\n${indent}`)) event.preventDefault();
});

area.addEventListener("input", () => {
  marks = [];
  paint(area.value, marks);
});
