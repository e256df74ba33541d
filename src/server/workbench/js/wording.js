// Numbers and long texts, as they are shown.

/** @param {number} number */
export const grouped = (number) => number.toLocaleString("en");

/**
 * "1 fact" or "12,345 facts".
 * @param {number} number
 * @param {string} noun
 */
export const count = (number, noun) => `${grouped(number)} ${noun}${number === 1 ? "" : "s"}`;

/**
 * It shows 100% only if nothing is missing.
 * @param {number | null} share
 */
export function percent(share) {
  if (share === null) return "–";
  return share < 1 ? `${Math.min(100 * share, 99.9).toFixed(1)}%` : "100%";
}

/**
 * @param {string} text
 * @param {number} length
 */
export const clip = (text, length) =>
  text.length > length ? `${text.slice(0, length).toWellFormed()}…` : text;
