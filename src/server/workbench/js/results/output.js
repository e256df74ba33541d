// The pane of results, and the cards in it.

/** @import { Child } from "../dom.js" */
import { byId, el, fill } from "../dom.js";

export const output = byId("output", HTMLElement);

/** @param {string} text */
export function setActivity(text) {
  byId("activity", HTMLElement).textContent = text;
}

/** Live answers stay. */
export function clearOutput() {
  fill(output);
  setActivity("");
  byId("cards", HTMLElement).scrollTop = 0;
}

/**
 * @param {{ kind: string, title: Child | Child[], actions?: Child[] }} head
 * @param {...(Child | Child[])} body
 */
export function card({ kind, title, actions = [] }, ...body) {
  const header = el("header", {}, el("h3", {}, title), el("div", "actions", actions));
  return el("article", `card ${kind}`, header, ...body);
}

/**
 * @param {string} heading
 * @param {...(Child | Child[])} body
 */
export const section = (heading, ...body) => el("section", "part", el("h4", {}, heading), ...body);

/**
 * A result as a terminal prints it, folded away.
 * @param {string} text
 */
export function asText(text) {
  const details = el("details", "as-text", el("summary", {}, "As text"));
  details.addEventListener("toggle", () => details.append(plain(text)), { once: true });
  return details;
}

/** @param {Child} text */
export const plain = (text) => el("pre", { class: "plain", tabindex: 0 }, text);
