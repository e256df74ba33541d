// Values: read exactly, written as source, and ordered as the server orders them.

/** @import { Value } from "../types.js" */
import { RESERVED } from "./tokens.js";

const { rawJSON } = /** @type {JSON & { rawJSON(digits: string): Value }} */ (JSON);

/**
 * Numbers beyond 2^53 keep their digits, which `JSON.stringify` writes back.
 * @param {string} text
 */
export function parseJson(text) {
  /** @type {(key: string, value: unknown, context?: { source: string }) => unknown} */
  const exactly = (_, value, context) =>
    typeof value === "number" && Math.abs(value) > Number.MAX_SAFE_INTEGER && context
      ? rawJSON(context.source)
      : value;
  return JSON.parse(text, exactly);
}

const KINDS = /** @type {const} */ (["null", "boolean", "number", "text", "list", "formula"]);

/**
 * @param {Value} value
 * @returns {(typeof KINDS)[number]}
 */
export function kindOf(value) {
  if (value === null) return "null";
  if (typeof value === "boolean") return "boolean";
  if (typeof value === "string") return "text";
  if (Array.isArray(value)) return "list";
  return typeof value === "number" || "rawJSON" in value ? "number" : "formula";
}

/** @type {Record<string, string>} */
const ESCAPES = { '"': '\\"', "\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t" };

/** @param {string} text */
export function quoted(text) {
  const escape = (/** @type {string} */ sign) => ESCAPES[sign] ?? `\\u{${sign.charCodeAt(0).toString(16)}}`;
  return `"${text.replace(/["\\\p{Cc}\p{Bidi_Control}]/gu, escape)}"`;
}

/**
 * Source that reads back as the same value.
 * @param {Value} value
 * @returns {string}
 */
export function asSource(value) {
  if (typeof value === "string") {
    return /^\p{Lowercase}[\p{Alphabetic}0-9_]*$/u.test(value) && !RESERVED.has(value)
      ? value
      : quoted(value);
  }
  if (value === null || typeof value !== "object") return String(value);
  if (Array.isArray(value)) return `[${value.map(asSource).join(", ")}]`;
  return "rawJSON" in value ? value.rawJSON : `(${value.formula})`;
}

/**
 * A relation's name as source. `~p` is listed under that name.
 * @param {string} name
 */
export const relationSource = (name) =>
  name.startsWith("~") ? `~${asSource(name.slice(1))}` : asSource(name);

/**
 * As in a table: text has quotes only where it could be taken for something else, or hides something.
 * @param {Value} value
 */
export function asCell(value) {
  const misleads = /^(|null|true|false|-?[\d.]+(e[+-]?\d+)?)$|^[\s"[(]|\s$|[\p{Cc}\p{Bidi_Control}]/u;
  return typeof value === "string" && !misleads.test(value) ? value : asSource(value);
}

/**
 * @param {Value} a
 * @param {Value} b
 * @returns {number}
 */
export function compare(a, b) {
  const kind = kindOf(a);
  if (kind !== kindOf(b)) return KINDS.indexOf(kind) - KINDS.indexOf(kindOf(b));
  if (Array.isArray(a) && Array.isArray(b)) {
    const at = a.findIndex((item, at) => at >= b.length || compare(item, b[at]) !== 0);
    return at < 0 || at >= b.length ? a.length - b.length : compare(a[at], b[at]);
  }
  if (kind === "number") {
    const [x, y] = [magnitude(a), magnitude(b)];
    return Number(x > y) - Number(x < y);
  }
  return typeof a === "string" && typeof b === "string"
    ? compareText(a, b)
    : compareText(asSource(a), asSource(b));
}

/** @param {Value} number */
function magnitude(number) {
  if (typeof number === "number") return number;
  const digits = asSource(number);
  return /^-?\d+$/.test(digits) ? BigInt(digits) : Number(digits);
}

/**
 * By code point, where `<` would go by UTF-16 unit.
 * @param {string} a
 * @param {string} b
 */
function compareText(a, b) {
  let at = 0;
  while (at < a.length && a[at] === b[at]) at += 1;
  return (a.codePointAt(at) ?? -1) - (b.codePointAt(at) ?? -1);
}
