// The form that learns rules from a table.

/** @import { Relation } from "../types.js" */
import { el, icon } from "../dom.js";
import { asSource, relationSource } from "../language/values.js";
import { section } from "../results/output.js";
import { runStatements } from "../runner.js";

const METHODS = {
  list: "Short list of rules",
  boost: "Boosted rules",
  id3: "Decision tree (ID3)",
  aq: "Covers (AQ)",
  hcv: "Extension matrices (HCV)",
  rough: "Rough sets",
};

/**
 * @param {string} name
 * @param {HTMLElement} control
 */
const field = (name, control) => el("label", "field", el("span", {}, name), control);

/** @param {[value: string, text: string][]} choices */
const select = (choices) =>
  el(
    "select",
    {},
    choices.map(([value, text]) => el("option", { value }, text)),
  );

/** @param {Relation} table Its first column is the key. */
export function learnForm({ name, columns }) {
  const target = select(columns.slice(1).map((column) => [column, column]));
  const method = select(Object.entries(METHODS));
  const maxRules = el("input", { type: "number", min: 1, max: 100_000, placeholder: "any" });
  const model = el("input", { spellcheck: "false" });
  const suggestName = () => (model.placeholder = `${name}_${target.value}`);
  target.selectedIndex = target.length - 1;
  target.addEventListener("change", suggestName);
  suggestName();

  const form = el(
    "form",
    "learn",
    field("Predict", target),
    field("Method", method),
    field("Most rules", maxRules),
    field("Model name", model),
    el("button", "primary", icon("spark"), "Learn"),
  );
  form.addEventListener("submit", (event) => {
    event.preventDefault();
    const head = `learn ${asSource(model.value.trim() || model.placeholder)} from ${relationSource(name)}`;
    const options = maxRules.value ? ` with max_rules: ${maxRules.valueAsNumber}` : "";
    runStatements(`${head} for ${asSource(target.value)} using ${method.value}${options}.`);
  });
  return section("Learn rules from this table", form);
}
