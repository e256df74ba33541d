// Finds the statements of a text, and the parts of a query. Only the server judges whether they are valid.

/** @import { Token } from "./tokens.js" */
import { join, nesting, split, tokenize } from "./tokens.js";

/**
 * @typedef {object} Statement
 * @property {string} keyword Such as `?-` or `learn`. Facts, rules and laws have "".
 * @property {Token[]} tokens Without comments and the full stop.
 * @property {number} start
 * @property {number} end
 *
 * @typedef {{ column: string, descending: boolean }} Key
 *
 * @typedef {object} Query
 * @property {string} text All between `?-` and the full stop.
 * @property {Token[]} body Without `order by` and `limit`.
 * @property {Key[]} order
 * @property {boolean} isLimited
 */

const QUESTIONS = new Set(["?-", "why", "show", "truth", "abduce"]);
const WHOLE_STATEMENTS = new Set(["show", "begin", "commit", "rollback", "unwatch"]);
const LINKS = new Set("from to with where order by asc desc limit over for using as on".split(" "));
const LAYOUTS = new Set(["table", "facts", "json"]);

/**
 * The tokens of a text, with its keywords marked, and its statements. The last may lack its full stop.
 * @param {string} source
 */
export function read(source) {
  const tokens = tokenize(source);
  /** @type {Statement[]} */
  const statements = [];
  /** @type {Token[]} */
  let open = [];
  const close = (/** @type {number} */ end) => {
    if (open.length > 0)
      statements.push({ keyword: markKeywords(open), tokens: open, start: open[0].start, end });
    open = [];
  };
  for (const token of tokens) {
    if (token.text === ".") close(token.end);
    else if (token.kind !== "comment") open.push(token);
  }
  close(source.length);
  return { tokens, statements };
}

/**
 * No statement word is reserved: it is one because of what follows it.
 * @param {Token[]} tokens
 */
function markKeywords(tokens) {
  const [first, second] = tokens[0].kind === "label" ? tokens.slice(1, 3) : tokens;
  const isKeyword = second ? startsOperand(second) : WHOLE_STATEMENTS.has(first?.text);
  if (!first || !(first.text === "?-" || (first.kind === "word" && isKeyword))) return "";
  first.kind = "keyword";
  if (first.text === "import" && LAYOUTS.has(second.text)) second.kind = "keyword";
  let depth = 0;
  for (const token of tokens) {
    if (depth === 0 && token.kind === "word" && LINKS.has(token.text)) token.kind = "keyword";
    depth += nesting(token);
  }
  return first.text;
}

/** @param {Token} token */
function startsOperand({ kind, text }) {
  if (kind === "sign") return ["(", "[", "~", "*", "-"].includes(text);
  return kind === "operator" ? text === "not" || text === "possibly" : kind !== "keyword";
}

/** @param {Statement[]} statements */
export const onlyAsk = (statements) => statements.every(({ keyword }) => QUESTIONS.has(keyword));

/**
 * The paths that statements import or include.
 * @param {Statement[]} statements
 */
export function namedFiles(statements) {
  return statements
    .filter(({ keyword }) => keyword === "import" || keyword === "include")
    .flatMap(({ keyword, tokens }) =>
      tokens.filter(({ kind }, at) => kind === "quoted" && [keyword, "from"].includes(tokens[at - 1]?.text)),
    )
    .map(({ text }) => text.slice(1, -1));
}

/**
 * @param {Token[]} tokens Those after `?-`.
 * @returns {Query}
 */
export function asQuery(tokens) {
  /** @type {(at: number, kind: string) => boolean} */
  const precedes = (at, kind) => tokens[at + 1]?.kind === kind;
  const [unlimited, limit] = split(
    tokens,
    ({ text }, at) => text === "limit" && (precedes(at, "number") || precedes(at, "parameter")),
  );
  const [body, keys = []] = split(
    unlimited,
    ({ text }, at) => text === "order" && tokens[at + 1]?.text === "by",
  );
  const order = keys.flatMap(({ kind, text }, at) =>
    kind === "variable" ? [{ column: text, descending: keys[at + 1]?.text === "desc" }] : [],
  );
  return { text: join(tokens), body, order, isLimited: limit !== undefined };
}
