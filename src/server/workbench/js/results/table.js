// A table of answers that can be sorted. Rows are drawn as they are scrolled to.

/** @import { Key } from "../language/statements.js" */
/** @import { Row, Value } from "../types.js" */
import { arrowKeys, button, el, fill, icon } from "../dom.js";
import { asCell, asSource, compare, kindOf } from "../language/values.js";
import { clip, count, grouped } from "../wording.js";

/**
 * @typedef {object} Behaviour
 * @property {string[]} [headings] What to call the columns, if not by their variables.
 * @property {Key[]} [order] The order that the rows come in.
 * @property {(row: Row) => void} [onPick]
 * @property {(key: Key) => void} [sortAll] Sorts a cut answer, whose other rows only the server has.
 */

const BATCH = 100;
const LONGEST_CELL = 300;

/** @param {Value} value */
export function valueCell(value) {
  const text = asCell(value);
  return el(
    "td",
    { class: kindOf(value), title: text.length > 40 && clip(text, 4000) },
    clip(text, LONGEST_CELL),
  );
}

export class Table {
  #head = el("tr");
  #body = el("tbody");
  #footer = el("footer");
  #scroller = el("div", "scroller", el("table", "grid", el("thead", {}, this.#head), this.#body));
  element = el("div", "table", this.#scroller, this.#footer);

  #columns;
  #behaviour;
  #order;
  /** @type {Row[]} */
  #rows = [];
  #isCut = false;
  /** @type {Set<Row>} */
  #fresh = new Set();
  /** @type {string | undefined} The picked row, as source. */
  #picked;

  /**
   * @param {{ columns: string[], rows: Row[], total?: number }} answers
   * @param {Behaviour} behaviour
   */
  constructor({ columns, rows, total }, behaviour = {}) {
    this.#columns = columns;
    this.#behaviour = behaviour;
    this.#order = behaviour.order ?? [];
    fill(
      this.#head,
      columns.map((column, at) => this.#heading(column, behaviour.headings?.[at] ?? column)),
    );
    this.#scroller.addEventListener("scroll", () => {
      const { scrollTop, clientHeight, scrollHeight } = this.#scroller;
      if (scrollTop + 2 * clientHeight > scrollHeight) this.#draw(BATCH);
    });
    arrowKeys(this.#body, "tr");
    this.show(rows, { total });
  }

  /**
   * @param {Row[]} rows
   * @param {{ total?: number, fresh?: Row[] }} about How many there are in all, and which have just come.
   */
  show(rows, { total = rows.length, fresh = [] }) {
    this.#rows = rows;
    this.#fresh = new Set(fresh);
    this.#isCut = total > rows.length;
    this.#scroller.hidden = rows.length === 0;
    const size = this.#isCut
      ? `First ${grouped(rows.length)} of ${count(total, "row")}`
      : count(total, "row");
    const hint = this.#behaviour.onPick && total > 0 && el("span", {}, "Select a row to see its proof");
    fill(this.#footer, el("span", "size", total > 0 ? size : "No answers"), hint);
    this.#redraw();
  }

  /** Whether a row is picked, and still there. */
  get hasPick() {
    return this.#picked !== undefined && this.#rows.some((row) => asSource(row) === this.#picked);
  }

  unpick() {
    const row = this.#body.querySelector("[aria-current]");
    if (row instanceof HTMLElement) row.focus();
    row?.removeAttribute("aria-current");
    this.#picked = undefined;
  }

  /**
   * @param {string} column
   * @param {string} name
   */
  #heading(column, name) {
    const sort = () => {
      const [last] = this.#order;
      const key = { column, descending: last?.column === column && !last.descending };
      this.#order = [key];
      this.#fresh.clear();
      this.#scroller.scrollTop = 0;
      this.#redraw();
      if (this.#isCut) this.#behaviour.sortAll?.(key);
    };
    return el("th", { scope: "col" }, button({ title: `Sort by ${name}` }, sort, name, icon("arrow")));
  }

  #redraw() {
    const keys = this.#order
      .map(({ column, descending }) => ({ at: this.#columns.indexOf(column), sign: descending ? -1 : 1 }))
      .filter(({ at }) => at >= 0);
    // An order by a variable that is no column is the server's to keep.
    if (keys.length === this.#order.length && (keys.length > 0 || this.#fresh.size > 0)) {
      this.#rows.sort(
        (a, b) =>
          keys.reduce((order, { at, sign }) => order || sign * compare(a[at], b[at]), 0) || compare(a, b),
      );
    }
    [...this.#head.cells].forEach((heading, at) => {
      heading.ariaSort = keys[0]?.at !== at ? null : keys[0].sign > 0 ? "ascending" : "descending";
      heading.classList.toggle(
        "number",
        kindOf(this.#rows.find((row) => row[at] !== null)?.[at] ?? null) === "number",
      );
    });

    const drawn = [...this.#body.rows];
    const focused = drawn.findIndex((row) => row === document.activeElement);
    const { scrollTop } = this.#scroller;
    fill(this.#body);
    this.#draw(Math.max(drawn.length, BATCH));
    this.#scroller.scrollTop = scrollTop;
    this.#body.rows[Math.min(focused, this.#rows.length - 1)]?.focus({ preventScroll: true });
  }

  /** @param {number} more */
  #draw(more) {
    const start = this.#body.rows.length;
    for (const [at, row] of this.#rows.slice(start, start + more).entries()) {
      const attributes = {
        tabindex: start + at === 0 ? 0 : -1,
        class: this.#fresh.has(row) && "fresh",
        "aria-current": this.#picked !== undefined && this.#picked === asSource(row) && "true",
      };
      const line = el("tr", attributes, row.map(valueCell));
      if (this.#behaviour.onPick) this.#makePickable(line, row);
      this.#body.append(line);
    }
  }

  /**
   * @param {HTMLTableRowElement} line
   * @param {Row} row
   */
  #makePickable(line, row) {
    line.classList.add("pickable");
    line.addEventListener("click", () => {
      this.#body.querySelector("[aria-current]")?.removeAttribute("aria-current");
      line.ariaCurrent = "true";
      this.#picked = asSource(row);
      this.#behaviour.onPick?.(row);
    });
    line.addEventListener("keydown", (event) => {
      if (event.key !== "Enter" && event.key !== " ") return;
      if (event.ctrlKey || event.metaKey) return;
      event.preventDefault();
      line.click();
    });
  }
}
