// The list of relations.

/** @import { Relation } from "../types.js" */
import { query, resultOf } from "../api.js";
import { arrowKeys, button, byId, el, fill, icon } from "../dom.js";
import { count, grouped } from "../wording.js";
import { inspect } from "./inspector.js";

const MOST_LISTED = 300;

const list = byId("relations", HTMLElement);
const filter = byId("filter", HTMLInputElement);

/** @type {Relation[]} */
export let relations = [];
// Replies may overtake each other.
let [asked, answered] = [0, 0];

/** @param {Relation} relation */
function item(relation) {
  const { name, arity, facts, rules } = relation;
  const title = `${name}: ${count(facts, "stated fact")}, ${count(rules, "rule")}`;
  const entry = button(
    { title, tabindex: -1, "data-name": name },
    () => inspect(relation),
    icon(rules > 0 ? "rule" : "table"),
    el("span", "name", name, el("span", "arity", `/${arity}`)),
    el("span", "amount", rules > 0 ? count(rules, "rule") : grouped(facts)),
  );
  return el("li", {}, entry);
}

function draw() {
  const focused = list.querySelector(":focus")?.getAttribute("data-name");
  const wanted = filter.value.trim().toLowerCase();
  const found = relations.filter(({ name }) => name.toLowerCase().includes(wanted));
  const groups = Object.entries({
    Facts: found.filter(({ rules }) => rules === 0),
    Rules: found.filter(({ rules }) => rules > 0),
  }).filter(([, members]) => members.length > 0);
  fill(
    list,
    groups.flatMap(([heading, members]) => [
      el("h3", {}, heading),
      el("ul", { "aria-label": heading }, members.slice(0, MOST_LISTED).map(item)),
      members.length > MOST_LISTED &&
        el("p", "hint", `Filter to see ${grouped(members.length - MOST_LISTED)} more.`),
    ]),
    relations.length === 0 && el("p", "hint", "Nothing here yet. Run some facts, or import a table."),
    relations.length > 0 && found.length === 0 && el("p", "hint", "No relation has such a name."),
  );
  byId("relation-count", HTMLElement).textContent = relations.length > 0 ? grouped(relations.length) : "";
  const entries = [...list.querySelectorAll("button")];
  entries[0]?.setAttribute("tabindex", "0");
  entries.find(({ dataset }) => dataset.name === focused)?.focus();
}

/**
 * If it fails, the last list stays: the status in the header tells why.
 * @param {{ unasked: boolean }} manner
 */
export async function refreshRelations(manner) {
  const turn = (asked += 1);
  const report = await resultOf(query({ source: "show." }, manner)).catch(() => undefined);
  if (!report || !("relations" in report) || turn < answered) return;
  const isNews = answered === 0 || JSON.stringify(report.relations) !== JSON.stringify(relations);
  [relations, answered] = [report.relations, turn];
  if (isNews) draw();
}

arrowKeys(list, "button");
filter.addEventListener("input", draw);
filter.addEventListener("keydown", (event) => {
  const first = list.querySelector("button");
  if (event.key === "Enter") first?.click();
  if (event.key !== "ArrowDown") return;
  event.preventDefault();
  first?.focus();
});
