// Errors and warnings.

/** @import { Child } from "../dom.js" */
/** @import { Problem } from "../types.js" */
import { problemOf } from "../api.js";
import { el, fill, icon } from "../dom.js";
import { prose } from "../language/highlight.js";

const MOST_RELATED = 20;

/** @param {Problem} problem */
export const severityOf = ({ code }) => (code?.startsWith("W") ? "warning" : "error");

/**
 * @param {Problem} problem
 * @param {Child} [place]
 */
export function problemLine(problem, place) {
  const { code, message, help } = problem;
  return el(
    "div",
    `problem ${severityOf(problem)}`,
    icon(severityOf(problem)),
    el("div", {}, el("p", "message", prose(message)), help && el("p", "help", prose(help))),
    el("span", "where", place, code && el("span", "code", code)),
  );
}

/** @param {Problem} problem */
export function problemCard(problem) {
  const all = [problem, ...(problem.related ?? []).slice(0, MOST_RELATED)];
  const lines = all.flatMap(({ span, ...rest }) => {
    // A name such as `<request>` is no file's.
    if (!span || span.source.startsWith("<")) return problemLine(rest);
    const place = `${span.source.replace(/^workbench:/, "")}:${span.line}`;
    return [problemLine(rest, place), span.excerpt && el("pre", "excerpt", span.excerpt)];
  });
  return el("div", { class: `card trouble ${severityOf(problem)}`, role: "alert" }, lines);
}

/** @type {WeakMap<HTMLElement, Promise<unknown>>} */
const awaited = new WeakMap();

/**
 * Fills a slot with what is on its way, or with why it did not come. A later call takes the slot over.
 * @param {HTMLElement} slot
 * @param {Promise<Child | Child[]>} content
 */
export async function fillLater(slot, content) {
  awaited.set(slot, content);
  slot.ariaBusy = "true";
  const children = await content.catch((error) => problemCard(problemOf(error)));
  if (awaited.get(slot) !== content) return;
  slot.ariaBusy = "false";
  fill(slot, children);
}
