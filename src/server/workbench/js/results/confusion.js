// The confusion matrix: a row for each true class, and a column for each class that was given.

/** @import { Model, Value } from "../types.js" */
import { el } from "../dom.js";
import { asCell } from "../language/values.js";
import { clip, grouped, percent } from "../wording.js";
import { Table } from "./table.js";

/** More classes get a line each instead. */
const MOST_CLASSES = 30;

/**
 * @param {Value} name
 * @param {"row" | "col"} scope
 */
const heading = (name, scope) => el("th", { scope, class: "class" }, clip(asCell(name), 40));

/**
 * @param {number} number
 * @param {number} rows Of its class.
 * @param {boolean} isRight
 */
function tally(number, rows, isRight) {
  const cell = el("td", number === 0 ? "none" : isRight ? "right" : "wrong", grouped(number));
  cell.style.setProperty("--share", `${number / Math.max(rows, 1)}`);
  return cell;
}

/** @param {Model} report */
export function confusionMatrix({ classes, confusion }) {
  if (classes.length > MOST_CLASSES) {
    const rounded = (/** @type {number | null} */ share) => share && Number(share.toFixed(3));
    const rows = classes.map((it) => [it.class, it.rows, rounded(it.precision), rounded(it.recall)]);
    return new Table({ columns: ["Class", "Rows", "Precision", "Recall"], rows }).element;
  }
  const hasUndecided = classes.some(({ undecided }) => undecided > 0);
  const head = el(
    "tr",
    {},
    el("th", { scope: "col" }, "Actual ↓ Predicted →"),
    classes.map((it) => heading(it.class, "col")),
    hasUndecided && el("th", { scope: "col" }, "Undecided"),
    el("th", { scope: "col" }, "Recall"),
  );
  const lines = classes.map((actual, row) =>
    el(
      "tr",
      {},
      heading(actual.class, "row"),
      confusion[row].map((number, column) => tally(number, actual.rows, row === column)),
      hasUndecided && tally(actual.undecided, actual.rows, false),
      el("td", "share", percent(actual.recall)),
    ),
  );
  const precisions = classes.map(({ precision }) => el("td", "share", percent(precision)));
  const foot = el("tr", {}, el("th", { scope: "row" }, "Precision"), precisions);
  const matrix = el(
    "table",
    "confusion",
    el("thead", {}, head),
    el("tbody", {}, lines),
    el("tfoot", {}, foot),
  );
  return el("div", "sideways", matrix);
}
