// The card of a query's answers.

/** @import { Query } from "../language/statements.js" */
/** @import { Answers } from "../types.js" */
import { code } from "../language/highlight.js";
import { answerView } from "./answer-view.js";
import { watchButton } from "./live.js";
import { card } from "./output.js";

/**
 * @param {Answers} answers
 * @param {Query} query
 */
export function answersCard(answers, query) {
  const head = {
    kind: "answers",
    title: code(`?- ${query.text}.`, 400),
    actions: [watchButton(answers, query)],
  };
  return card(head, answerView(answers, query).element);
}
