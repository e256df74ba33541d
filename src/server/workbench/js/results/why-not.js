// Shows how near each rule comes to giving a fact.

/** @import { Check, Gap } from "../types.js" */
import { el, icon } from "../dom.js";
import { code } from "../language/highlight.js";
import { count } from "../wording.js";

const VERDICTS = {
  holds: { sign: "check", word: "holds" },
  fails: { sign: "close", word: "fails" },
  untried: { sign: "dash", word: "not tried" },
};

/** @param {Gap[]} gaps The first is what was asked about. */
export function whyNotTree(gaps) {
  const explained = new Set([0]);

  /**
   * @param {Check} check
   * @param {Gap} [gap] What follows it up.
   * @returns {HTMLElement}
   */
  function item({ part, verdict, because }, gap) {
    const { sign, word } = VERDICTS[verdict];
    const remarks = [
      because,
      gap?.nearest && `${gap.nearest} holds instead`,
      gap?.rules.length === 0 && "not stated, and no rule could give it",
    ].filter(Boolean);
    const remark = el("span", "reason", remarks.join("; ") || word);
    return el(
      "li",
      {},
      el("div", `check ${verdict}`, icon(sign), code(part, 400), remark),
      gap && misses(gap),
    );
  }

  /** @param {Check} check */
  function followed(check) {
    if (check.see === undefined || explained.has(check.see)) return item(check);
    explained.add(check.see);
    return item(check, gaps[check.see]);
  }

  /** @param {Gap} gap */
  function misses({ rules, more }) {
    const tried = rules.map(({ rule, parts }) => el("li", {}, code(rule), el("ul", {}, parts.map(followed))));
    return el("ul", {}, tried, more > 0 && el("li", "reason", `and ${count(more, "more rule")}`));
  }

  return el("ul", "misses", item({ part: gaps[0].fact, verdict: "fails" }, gaps[0]));
}
