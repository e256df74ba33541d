// Proves one answer to a query. `why` takes one fact, so each atom of the query is asked about in turn.

/** @import { Token } from "../language/tokens.js" */
/** @import { Condition, Proof, Row, Step, Value } from "../types.js" */
import { answersTo, query, Refusal, resultOf } from "../api.js";
import { join, nesting, split } from "../language/tokens.js";
import { asSource } from "../language/values.js";

/**
 * @typedef {Map<string, Value>} Binding The values of variables.
 * @typedef {Proof | Condition} Ground One reason why an answer holds.
 */

/** Put before a variable that starts with `_`, it makes it a column. */
const REVEALED = "Hidden";
/** What `why` says of a test that is written like an atom, such as `starts_with(A, B)`. */
const NO_PROOF = "E305";

/**
 * Whether the first token opens a bracket that the last one closes.
 * @param {Token[]} tokens
 */
function isBracketed(tokens) {
  let depth = 0;
  return (
    tokens[0]?.text === "(" &&
    tokens.findIndex((token) => (depth += nesting(token)) === 0) === tokens.length - 1
  );
}

/** @param {Token[]} tokens */
export function isAtom(tokens) {
  const [name, ...rest] = tokens[0]?.text === "~" ? tokens.slice(1) : tokens;
  if (["relation", "word", "quoted"].includes(name?.kind) && (rest.length === 0 || isBracketed(rest)))
    return true;
  const isInclusion =
    split(tokens, ({ text }) => ["within", "informs", "⊂", "⊨"].includes(text)).length === 2;
  const isCompound =
    split(tokens, ({ text }) => [",", "and", "or", "not", "possibly"].includes(text)).length > 1;
  return isInclusion && !isCompound;
}

/**
 * Source in which parameters stand for the bound variables.
 * @param {Token[]} tokens
 * @param {Binding} binding
 */
function bind(tokens, binding) {
  /** @type {Record<string, Value>} */
  const params = {};
  const names = [...binding.keys()];
  const source = join(tokens, ({ kind, text }) => {
    if (kind !== "variable") return text;
    const value = binding.get(text);
    if (value === undefined) return /^_./.test(text) ? REVEALED + text : text;

    const name = `v${names.indexOf(text)}`;
    params[name] = value;
    return `$${name}`;
  });
  return { source, params };
}

/**
 * The binding, extended by one match of a body, if there is any.
 * @param {Token[]} body
 * @param {Binding} binding
 */
async function match(body, binding) {
  const { source, params } = bind(body, binding);
  const { columns, rows } = await answersTo(`${source} limit 1`, params);
  if (rows.length === 0) return undefined;
  const extended = new Map(binding);
  columns.forEach((column, at) => extended.set(column.replace(`${REVEALED}_`, "_"), rows[0][at]));
  return extended;
}

/**
 * The grounds of the first branch of a body that holds.
 * @param {Token[]} body
 * @param {Binding} known
 * @returns {Promise<Ground[]>}
 */
async function groundsOf(body, known) {
  for (const branch of split(body, ({ text }) => text === "or")) {
    const binding = await match(branch, known);
    if (!binding) continue;
    const grounds = [];
    for (const part of split(branch, ({ text }) => text === "," || text === "and")) {
      if (isBracketed(part)) grounds.push(...(await groundsOf(part.slice(1, -1), binding)));
      else grounds.push((isAtom(part) && (await proofOf(part, binding))) || condition(part, binding));
    }
    return grounds;
  }
  throw new Refusal({
    message: "This answer no longer holds",
    help: "the knowledge base has changed: ask again",
  });
}

/**
 * @param {Token[]} atom
 * @param {Binding} binding
 */
async function proofOf(atom, binding) {
  const { source, params } = bind(atom, binding);
  try {
    return /** @type {Proof} */ (await resultOf(query({ source: `why ${source}.`, params })));
  } catch (error) {
    if (error instanceof Refusal && error.problem.code === NO_PROOF) return undefined;
    throw error;
  }
}

/**
 * @param {Token[]} part
 * @param {Binding} binding
 * @returns {Condition}
 */
function condition(part, binding) {
  const text = join(part, ({ text }) => (binding.has(text) ? asSource(binding.get(text) ?? null) : text));
  const isAggregate = part.some(({ text }, at) => text === "{" && !["in", ":"].includes(part[at - 1]?.text));
  return { kind: part[0].text === "not" ? "absence" : isAggregate ? "aggregate" : "comparison", text };
}

/**
 * One proof, in which each fact stands once.
 * @param {string} conclusion
 * @param {Ground[]} grounds
 * @returns {Step[]}
 */
function combine(conclusion, grounds) {
  /** @type {Step[]} */
  const steps = [];
  /** @type {Map<string, number>} */
  const positions = new Map();
  /** @param {Step[]} proof */
  const adopt = (proof) => {
    const position = (/** @type {number} */ at) => positions.get(proof[at].fact) ?? 0;
    for (const step of proof) {
      if (positions.has(step.fact)) continue;
      positions.set(step.fact, steps.length);
      steps.push({ ...step, from: step.from.map(position) });
    }
    return position(proof.length - 1);
  };
  const from = grounds.flatMap((ground) => ("steps" in ground ? [adopt(ground.steps)] : []));
  const given = grounds.flatMap((ground) => ("steps" in ground ? [] : [ground]));
  if (from.length !== 1 || given.length > 0) steps.push({ fact: conclusion, by: "answer", from, given });
  return steps;
}

/**
 * @param {Token[]} body
 * @param {string[]} columns
 * @param {Row} row
 */
export async function explain(body, columns, row) {
  const grounds = await groundsOf(body, new Map(columns.map((column, at) => [column, row[at]])));
  const conclusion = columns.map((column, at) => `${column} = ${asSource(row[at])}`).join(", ") || "true";
  return { steps: combine(conclusion, grounds), text: grounds.map(({ text }) => text.trimEnd()).join("\n") };
}
