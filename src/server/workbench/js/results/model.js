// The report of `learn`, `test` or `revise`: how right a model is, its rules, and what it confuses.

/** @import { Model, RuleScore } from "../types.js" */
import { resultOf, run } from "../api.js";
import { button, el, icon } from "../dom.js";
import { code } from "../language/highlight.js";
import { relationSource } from "../language/values.js";
import { count, grouped, percent } from "../wording.js";
import { confusionMatrix } from "./confusion.js";
import { asText, card, plain, section } from "./output.js";
import { fillLater } from "./problem.js";

const RULES_AT_ONCE = 25;
const FOLDS = 5;

/** @param {Model} report */
function scores({ accuracy, balanced_accuracy, right, rows, fidelity }) {
  const figures = [
    ["Accuracy", percent(accuracy)],
    ["Balanced accuracy", percent(balanced_accuracy)],
    ["Rows right", `${grouped(right)} of ${grouped(rows)}`],
  ];
  if (fidelity) figures.push([`Fidelity to ${fidelity.model}`, percent(fidelity.share)]);
  return el(
    "dl",
    "scores",
    figures.map(([name, figure]) => el("div", {}, el("dt", {}, name), el("dd", {}, figure))),
  );
}

/**
 * @param {RuleScore} score
 * @param {number} rows The length of a full bar.
 */
function ruleItem({ rule, coverage, right, precision }, rows) {
  const parts = Object.entries({ right, wrong: coverage - right }).map(([kind, number]) => {
    const part = el("span", kind);
    part.style.width = `${(100 * number) / Math.max(rows, coverage, 1)}%`;
    return part;
  });
  const figures = [el("strong", {}, count(coverage, "row")), coverage > 0 && `${percent(precision)} right`];
  return el("li", {}, code(rule), el("div", "coverage", el("p", {}, figures), el("span", "bar", parts)));
}

/** @param {Model} report */
function ruleList({ rules, rows }) {
  const list = el("ol", "rules");
  const more = button("small", extend);
  function extend() {
    const next = rules.slice(list.children.length).slice(0, Math.max(RULES_AT_ONCE, list.children.length));
    list.append(...next.map((rule) => ruleItem(rule, rows)));
    more.textContent = `Show more of the ${count(rules.length, "rule")}`;
    more.hidden = list.children.length === rules.length;
  }
  extend();
  return section("Rules and their coverage", list, more);
}

/**
 * Figures from the rows that a model was learned from flatter it.
 * @param {string} model
 * @param {HTMLElement} slot
 */
function validateButton(model, slot) {
  const title = `Test the method on rows that it has not seen, in ${FOLDS} folds`;
  const validate = button({ class: "small", title }, start, "Cross-validate");
  async function start() {
    validate.disabled = true;
    const tested = resultOf(run({ source: `test ${relationSource(model)} with folds: ${FOLDS}.` }));
    const heading = `On unseen rows, in ${FOLDS} folds`;
    await fillLater(
      slot,
      tested.then((it) => "confusion" in it && section(heading, scores(it), confusionMatrix(it))),
    );
    validate.disabled = false;
    slot.scrollIntoView({ block: "nearest" });
  }
  return validate;
}

/**
 * @param {Model} report
 * @param {boolean} isLearned Whether it has just been.
 */
export function modelCard(report, isLearned) {
  const { model, summary, notes = [], rows, rules, text } = report;
  const head = {
    kind: "model",
    title: [icon("spark"), el("strong", {}, model), el("span", "hint", summary)],
  };
  if (rows === 0) return card(head, plain(text.replace(summary, "").trim()));
  const validation = el("div", "validation");
  return card(
    { ...head, actions: [isLearned && validateButton(model, validation)] },
    scores(report),
    notes.length > 0 && plain(notes.join("\n")),
    rules.length > 0 && ruleList(report),
    section("Confusion matrix", confusionMatrix(report)),
    validation,
    asText(text),
  );
}
