// Draws a rough concept: its core lies within its boundary, and that within the cells outside.

/** @import { Child } from "../dom.js" */
/** @import { Cells, Value } from "../types.js" */
import { el } from "../dom.js";
import { asCell } from "../language/values.js";
import { clip, count, grouped } from "../wording.js";

/** @typedef {{ key: string, name: string, meaning: string, cells: Value[], sizes: number[] }} Region */

const MOST_CELLS = 120;

const REGIONS = /** @type {const} */ ([
  { key: "core", name: "Core", meaning: "surely holds" },
  { key: "boundary", name: "Boundary", meaning: "may hold" },
  { key: "outside", name: "Outside", meaning: "surely does not" },
]);

/** @param {number[]} sizes */
const total = (sizes) => sizes.reduce((a, b) => a + b, 0);

/**
 * @param {Child} inner
 * @param {Region} region
 */
function surround(inner, { key, name, meaning, cells, sizes }) {
  const chips = cells
    .slice(0, MOST_CELLS)
    .map((cell, at) =>
      el(
        "li",
        "cell",
        el("span", {}, clip(asCell(cell), 80)),
        el("small", { title: count(sizes[at], "object") }, grouped(sizes[at])),
      ),
    );
  const left = cells.length - chips.length;
  const rest = cells.length === 0 ? "no cells" : left > 0 && `and ${grouped(left)} more`;
  const list = el("ul", { "aria-label": name }, chips, rest && el("li", "rest", rest));
  return el(
    "div",
    `region ${key}`,
    inner,
    el("div", "own", el("h4", {}, name, el("span", {}, meaning)), list),
  );
}

/** @param {Region} region */
function share({ key, name, sizes }) {
  const part = el("span", { class: key, title: `${name}: ${count(total(sizes), "object")}` });
  part.style.flexGrow = `${total(sizes)}`;
  return part;
}

/**
 * @param {string} word Such as "roughly true".
 * @param {Cells} cut
 */
export function roughRegions(word, cut) {
  const regions = REGIONS.map((region, at) => ({
    ...region,
    cells: cut[region.key],
    sizes: cut.objects[at],
  }));
  const sizes = cut.objects.flat();
  const verdict = el("span", { class: "verdict", "data-truth": word }, word);
  const size = `${count(total(sizes), "object")} in ${count(sizes.length, "cell")}`;
  const summary = el("p", {}, verdict, el("span", "bar", regions.map(share)), size);
  return el("div", "regions", summary, regions.reduce(surround, /** @type {Child} */ (undefined)));
}
