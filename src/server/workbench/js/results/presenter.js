// Gives each outcome of a run its card.

/** @import { Statement } from "../language/statements.js" */
/** @import { Answers, Outcome, Problem, Relation, Result } from "../types.js" */
import { el, icon } from "../dom.js";
import { code, prose } from "../language/highlight.js";
import { asQuery } from "../language/statements.js";
import { join } from "../language/tokens.js";
import { count, grouped } from "../wording.js";
import { answersCard } from "./answers.js";
import { startWatching } from "./live.js";
import { modelCard } from "./model.js";
import { asText, card, output, plain } from "./output.js";
import { problemCard } from "./problem.js";
import { proofGraph } from "./proof.js";
import { roughRegions } from "./rough.js";
import { Table } from "./table.js";
import { whyNotTree } from "./why-not.js";

const MOST_CARDS = 200;
const MOST_CHANGES = 200;

/**
 * Whether a statement could have given a result. The server does not say which one did.
 * @param {Statement} statement
 * @param {Result} result
 */
function gives({ keyword, tokens }, result) {
  if (result.kind === "proof" || "missing" in result) return keyword === "why";
  if (result.kind === "source") return keyword === "show" || keyword === "learn";
  if ("relations" in result) return keyword === "show";
  if (result.kind === "report") return ["learn", "test", "revise"].includes(keyword);
  if (keyword === "?-") return result.columns.every((column) => tokens.some(({ text }) => text === column));
  const [first] = result.columns;
  return keyword === "truth"
    ? ["truth", "accuracy"].includes(first)
    : keyword === "abduce" && first === "facts";
}

/**
 * @param {Result} result
 * @param {Statement | undefined} statement
 */
function cardFor(result, statement) {
  /** @type {(kind: string, ...body: HTMLElement[]) => HTMLElement} */
  const titled = (kind, ...body) =>
    card({ kind, title: statement ? code(`${join(statement.tokens)}.`, 400) : "Result" }, ...body);

  if (result.kind === "answers") {
    if (statement?.keyword === "?-") return answersCard(result, asQuery(statement.tokens.slice(1)));
    if (result.cells) return titled("rough", roughRegions(String(result.rows[0][0]), result.cells));
    if (statement?.keyword === "abduce") return titled("answers", explanationsTable(result));
    if (result.columns.join() !== "truth") return titled("answers", new Table(result).element);
    const word = String(result.rows[0][0]);
    return titled("truth", el("p", { class: "verdict", "data-truth": word }, word));
  }
  if (result.kind === "proof") return titled("proof", proofGraph(result.steps), asText(result.text));
  if (result.kind === "source") return titled("source", plain(code(result.text)));
  if ("missing" in result) return titled("why-not", whyNotTree(result.missing));
  if ("relations" in result) return titled("relations", relationsTable(result.relations));

  if (result.confusion) return modelCard(result, statement?.keyword === "learn");
  return titled("report", plain(result.text));
}

/** @param {Answers} answers Each row has a list of facts, as source. */
function explanationsTable({ rows, total }) {
  const sets = rows.map(([facts]) => [[facts].flat().join(", ") || "nothing more is needed"]);
  return new Table({ columns: ["Explanation"], rows: sets, total }).element;
}

/** @param {Relation[]} relations */
function relationsTable(relations) {
  const rows = relations.map(({ name, arity, facts, rules, columns }) => [
    name,
    arity,
    facts,
    rules,
    columns,
  ]);
  return new Table({ columns: ["Relation", "Arity", "Stated", "Rules", "Columns"], rows }).element;
}

/** @param {string[]} changes */
function changesCard(changes) {
  const items = changes.slice(0, MOST_CHANGES).map((text) => el("li", {}, text));
  if (changes.length > items.length)
    items.push(el("li", {}, `and ${grouped(changes.length - items.length)} more`));
  if (changes.length <= 1)
    return el("p", "card remark changes", icon("check"), changes[0] ?? "Nothing changed.");
  const summary = el("summary", "remark", icon("check"), count(changes.length, "change"));
  return el("details", "card changes", summary, el("ul", {}, items));
}

/** @param {Statement[]} statements Those of the run. */
export function presenter(statements) {
  const waiting = statements.filter(({ keyword }) => keyword);
  /** @type {string[]} */
  const changes = [];
  /** @type {Problem[]} */
  const warnings = [];
  let cards = 0;

  /** @param {Result} result */
  function statementOf(result) {
    const at = waiting.findIndex((statement) => gives(statement, result));
    return waiting.splice(0, at + 1).pop();
  }

  return {
    warnings,

    /** @param {Outcome} outcome */
    add(outcome) {
      // A `watch` statement ends with its request, so a live answer takes its place.
      if ("watch" in outcome || (outcome.kind === "change" && outcome.text.includes("`unwatch "))) return;
      if (outcome.kind === "change") return void changes.push(outcome.text);
      cards += 1;
      if (cards > MOST_CARDS) return;
      if (outcome.kind === "warning") {
        warnings.push(outcome);
        output.append(problemCard(outcome));
      } else if (outcome.kind === "notice") {
        output.append(el("p", "card remark", icon("info"), el("span", {}, prose(outcome.text))));
      } else {
        output.append(cardFor(outcome, statementOf(outcome)));
      }
    },

    /** Changes are told only now that they have been committed. */
    finish() {
      const watches = statements.filter(({ keyword }) => keyword === "watch");
      for (const { tokens } of watches) startWatching(asQuery(tokens.slice(1)));
      if (changes.length > 0 || cards + watches.length === 0) output.prepend(changesCard(changes));
      const left = `Only the first ${MOST_CARDS} of ${count(cards, "result")} are shown.`;
      if (cards > MOST_CARDS) output.append(el("p", "card remark", icon("info"), left));
    },
  };
}
