// Cuts source into tokens. Like the server's lexer it never fails, so half-typed text has colours too.

/**
 * @typedef {"comment" | "quoted" | "number" | "label" | "parameter" | "variable" | "word" | "sign"
 *   | "constant" | "operator" | "keyword" | "relation"} Kind
 * @typedef {{ kind: Kind, text: string, start: number, end: number }} Token
 */

const CONSTANTS = new Set(["true", "false", "null"]);
const OPERATORS = new Set(["not", "and", "or", "in", "div", "mod", "within", "informs", "possibly"]);
export const RESERVED = new Set([...CONSTANTS, ...OPERATORS]);

/** @type {[Kind, RegExp][]} */
const PATTERNS = [
  ["comment", /(?:%|\/\/).*|\/\*[^]*?(?:\*\/|$)/u],
  ["quoted", /"(?:[^"\\\n]|\\.)*"?|'(?:[^'\\\n]|\\.)*'?/u],
  ["number", /\d+(?:\.\d+)?(?:[eE][+-]?\d+)?/u],
  ["label", /@[\p{Alphabetic}\d_]*/u],
  ["parameter", /\$[\p{Alphabetic}\d_]*/u],
  ["variable", /[\p{Uppercase}_][\p{Alphabetic}\d_]*/u],
  ["word", /\p{Alphabetic}[\p{Alphabetic}\d_]*/u],
  ["keyword", /:-|\?-|<=>|=>/u],
  ["sign", /\.\.|[<>!]=|\S/u],
];
const TOKEN = new RegExp(PATTERNS.map(([, pattern]) => `(${pattern.source})`).join("|"), "gu");

/**
 * @param {string} source
 * @returns {Token[]}
 */
export function tokenize(source) {
  return Array.from(source.matchAll(TOKEN), (match) => {
    const [text] = match;
    const end = match.index + text.length;
    let [kind] = PATTERNS[match.indexOf(text, 1) - 1];
    if (CONSTANTS.has(text)) kind = "constant";
    else if (OPERATORS.has(text)) kind = "operator";
    else if (kind === "word" && source[end] === "(") kind = "relation";
    return { kind, text, start: match.index, end };
  });
}

/**
 * 1 for an opening bracket, -1 for a closing one, and otherwise 0.
 * @param {Token} token
 */
export function nesting({ kind, text }) {
  return kind === "sign" ? Number("([{".includes(text)) - Number(")]}".includes(text)) : 0;
}

/**
 * Cuts tokens at each separator that is outside all brackets.
 * @param {Token[]} tokens
 * @param {(token: Token, at: number) => boolean} isSeparator
 */
export function split(tokens, isSeparator) {
  /** @type {Token[][]} */
  const parts = [[]];
  let depth = 0;
  tokens.forEach((token, at) => {
    if (depth === 0 && isSeparator(token, at)) parts.push([]);
    else parts[parts.length - 1].push(token);
    depth += nesting(token);
  });
  return parts;
}

/**
 * Tokens as source on one line.
 * @param {Token[]} tokens
 * @param {(token: Token) => string} spell
 */
export function join(tokens, spell = (token) => token.text) {
  return tokens
    .map((token, at) => (at > 0 && tokens[at - 1].end < token.start ? " " : "") + spell(token))
    .join("");
}
