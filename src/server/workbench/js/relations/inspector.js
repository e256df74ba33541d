// The card of one relation: its rules, its rows, and what can be done with it.

/** @import { Relation } from "../types.js" */
import { answersTo, query, resultOf } from "../api.js";
import { byId, confirmed, el, icon, iconButton } from "../dom.js";
import { code } from "../language/highlight.js";
import { asQuery, read } from "../language/statements.js";
import { tokenize } from "../language/tokens.js";
import { relationSource } from "../language/values.js";
import { answerView } from "../results/answer-view.js";
import { watchButton } from "../results/live.js";
import { card, output, section } from "../results/output.js";
import { fillLater } from "../results/problem.js";
import { runStatements } from "../runner.js";
import { count } from "../wording.js";
import { learnForm } from "./learn.js";

/** Rules come first in what `show` prints, and the facts after them may be millions. */
const LONGEST_DEFINITION = 50_000;

/**
 * A variable for each column, after its name if that makes one.
 * @param {Relation} relation
 */
function variablesFor({ arity, columns }) {
  const named = columns.map((column) => column.replace(/(?:^|_)(.)/gu, (_, first) => first.toUpperCase()));
  const isUsable = (/** @type {string} */ name, /** @type {number} */ at) =>
    /^\p{Uppercase}[\p{Alphabetic}\d]*$/u.test(name) && named.indexOf(name) === at;
  const numbered = (/** @type {number} */ at) =>
    columns.length === 0 && at < 26 ? String.fromCharCode(65 + at) : `Column_${at + 1}`;
  return Array.from({ length: arity }, (_, at) => (isUsable(named[at] ?? "", at) ? named[at] : numbered(at)));
}

/** @param {Relation} relation */
function atomFor(relation) {
  const { name, arity } = relation;
  const variables = variablesFor(relation);
  if (arity === 2 && /^~?(within|informs)$/.test(name)) return name.replace(/\w+/, "(A $& B)");
  return relationSource(name) + (arity > 0 ? `(${variables.join(", ")})` : "");
}

/** @param {Relation} relation */
async function rulesOf({ name }) {
  const shown = await resultOf(query({ source: `show ${relationSource(name)}.` }));
  const source = "text" in shown ? shown.text.slice(0, LONGEST_DEFINITION) : "";
  const rules = read(source).statements.filter(
    ({ tokens }) => tokens[0].kind === "label" || tokens.some(({ text }) => text === ":-"),
  );
  return section(
    "Rules",
    el(
      "ul",
      "definition",
      rules.map(({ start, end }) => el("li", {}, code(source.slice(start, end)))),
    ),
  );
}

/**
 * @param {Relation} relation
 * @param {HTMLElement} actions
 */
async function rowsOf(relation, actions) {
  const all = asQuery(tokenize(atomFor(relation)));
  const answers = await answersTo(all.text);
  actions.append(watchButton(answers, all));
  return answerView(answers, all, relation.columns).element;
}

/** @param {Relation} relation */
async function drop({ name, facts, rules }) {
  const consequence = `This removes its ${count(facts, "stated fact")} and ${count(rules, "rule")} for good.`;
  if (await confirmed(`Drop ${name}?`, consequence, "Drop"))
    await runStatements(`drop ${relationSource(name)}.`);
}

/**
 * Shows a relation among the results, in place of the last one.
 * @param {Relation} relation
 * @param {"prepend" | "append"} where
 */
export function inspect(relation, where = "prepend") {
  const { name, facts, rules, columns } = relation;
  const [definition, rows, watch] = [el("div"), el("div"), el("span")];
  const sizes = [
    (facts > 0 || rules === 0) && count(facts, "stated fact"),
    rules > 0 && count(rules, "rule"),
  ];
  const title = [
    icon(rules > 0 ? "rule" : "table"),
    el("strong", {}, name),
    el("span", "hint", sizes.filter(Boolean).join(", ")),
  ];
  const close = () => {
    shown.remove();
    byId("cards", HTMLElement).focus();
  };
  const actions = [
    watch,
    iconButton("trash", `Drop ${name}`, () => drop(relation)),
    iconButton("close", "Close", close),
  ];
  const shown = card(
    { kind: "inspector", title, actions },
    definition,
    rows,
    columns.length > 2 && learnForm(relation),
  );
  if (rules > 0) fillLater(definition, rulesOf(relation));
  fillLater(rows, rowsOf(relation, watch));

  output.querySelector(".inspector")?.remove();
  output[where](shown);
  document.body.classList.remove("browsing");
  shown.tabIndex = -1;
  shown.focus();
}
