// The rows that answer a query, with the explanation of the one that is picked.

/** @import { Child } from "../dom.js" */
/** @import { Key, Query } from "../language/statements.js" */
/** @import { Row } from "../types.js" */
import { answersTo, query as ask, resultOf } from "../api.js";
import { button, el, fill, iconButton } from "../dom.js";
import { join } from "../language/tokens.js";
import { explain, isAtom } from "./explain.js";
import { asText } from "./output.js";
import { fillLater } from "./problem.js";
import { proofGraph } from "./proof.js";
import { Table } from "./table.js";
import { whyNotTree } from "./why-not.js";

/**
 * @param {{ columns: string[], rows: Row[], total?: number }} answers
 * @param {Query} query
 * @param {string[]} [headings]
 */
export function answerView(answers, query, headings) {
  const { columns } = answers;
  const summary = el("div");
  const explanation = el("div", "explanation");
  const behaviour = {
    headings,
    order: query.order,
    onPick: showProof,
    sortAll: query.isLimited ? undefined : sortAll,
  };
  const table = columns.length > 0 ? new Table(answers, behaviour) : undefined;

  /**
   * @param {string} heading
   * @param {Promise<Child[]>} body
   */
  async function reveal(heading, body) {
    const close = iconButton("close", "Close the explanation", () => {
      fill(explanation);
      table?.unpick();
    });
    const head = el("header", {}, el("h4", {}, heading), close);
    await fillLater(
      explanation,
      body.then((children) => [head, ...children]),
    );
    // The drawing has its height only once it has been laid out.
    requestAnimationFrame(() => setTimeout(() => explanation.scrollIntoView({ block: "nearest" })));
  }

  /** @param {Row} row */
  function showProof(row) {
    const proof = explain(query.body, columns, row);
    reveal(
      "Proof",
      proof.then(({ steps, text }) => [proofGraph(steps), text && asText(text)]),
    );
  }

  function showWhyNot() {
    const report = resultOf(ask({ source: `why not ${join(query.body)}.` }));
    reveal(
      "What is missing",
      report.then((it) => ["missing" in it && whyNotTree(it.missing)]),
    );
  }

  /** @param {Key} key */
  function sortAll({ column, descending }) {
    const sorted = answersTo(`${join(query.body)} order by ${column}${descending ? " desc" : ""}`);
    fillLater(
      summary,
      sorted.then(({ rows, total }) => void table?.show(rows, { total })),
    );
  }

  /** @param {Row[]} rows */
  function summarize(rows) {
    const holds = rows.length > 0;
    const whyNot = !holds && isAtom(query.body) && button("small", showWhyNot, "Why not?");
    if (table) return fill(summary, whyNot && el("p", "follow-up", whyNot));
    const verdict = el("span", { class: "verdict", "data-truth": `${holds}` }, `${holds}`);
    fill(
      summary,
      el("p", "yes-or-no", verdict, holds ? button("small", () => showProof([]), "Why?") : whyNot),
    );
  }

  summarize(answers.rows);
  return {
    element: el("div", "answer-view", table?.element, summary, explanation),

    /**
     * @param {Row[]} rows
     * @param {Row[]} fresh
     */
    update(rows, fresh) {
      table?.show(rows, { fresh });
      summarize(rows);
      if (!table?.hasPick) fill(explanation);
    },
  };
}
