// Draws a proof as a graph, with the conclusion on top. A fact that is used twice is drawn once.

/** @import { Condition, Step } from "../types.js" */
/** @import { Box, Slot } from "./layers.js" */
import { button, el, fill, svg } from "../dom.js";
import { code } from "../language/highlight.js";
import { count, grouped } from "../wording.js";
import { arrange } from "./layers.js";

/** @typedef {Box & { element: HTMLElement }} Node */

/** So many steps are unfolded at first, and at each click on a folded one. */
const UNFOLDED = 30;
const MOST_PREMISES = 40;
const LONGEST_FACT = 240;
/** A wide proof shrinks this far before its rows wrap, and this far before it scrolls. */
const COMFORTABLE_SCALE = 0.8;
const SMALLEST_SCALE = 0.7;
const PADDING = 16;

/** @param {Step} step */
const premisesOf = (step) => [...new Set(step.from)].slice(0, MOST_PREMISES);

/** @param {Step} step */
const groundCount = (step) => new Set(step.from).size + (step.given?.length ?? 0);

/**
 * @param {HTMLElement} element
 * @returns {Node}
 */
const nodeOf = (element) => ({ element, below: [], width: 0, height: 0 });

/** @param {Condition} condition */
function conditionNode({ kind, text, details = [], more = 0 }) {
  const lines = [...details, ...(more > 0 ? [`and ${grouped(more)} more`] : [])];
  const evidence = lines.map((line) => el("span", "detail", line));
  return nodeOf(el("div", "node condition", code(text, LONGEST_FACT), evidence, el("span", "reason", kind)));
}

/**
 * @param {Step} step
 * @param {boolean} isOpen
 * @param {() => void} toggle
 */
function stepNode(step, isOpen, toggle) {
  const { fact, by, rule } = step;
  const reason = !rule ? by : by === "rule" ? rule : `${by} · ${rule}`;
  const content = [code(fact, LONGEST_FACT), el("span", "reason", reason)];
  if (groundCount(step) === 0)
    return nodeOf(el("div", by === "stated" ? "node stated" : "node derived", content));
  const folded = !isOpen && el("span", "folded", `+${groundCount(step)}`);
  const title = `${isOpen ? "Hide" : "Show"} what this follows from`;
  return nodeOf(
    button({ class: "node derived", "aria-expanded": `${isOpen}`, title }, toggle, content, folded),
  );
}

/**
 * It bends only between rows, so it passes behind no box.
 * @param {Slot} from
 * @param {Slot} to
 */
function edge({ x, y, floor, box }, to) {
  const bend = (floor + to.y) / 2;
  return svg("path", {
    d: `M${x} ${y + (box?.height ?? 0)} V${floor} C${x} ${bend} ${to.x} ${bend} ${to.x} ${to.y}`,
  });
}

/** @param {Step[]} steps Each after those that it follows from. */
export function proofGraph(steps) {
  const root = steps.length - 1;
  const edges = svg("svg", { class: "edges", "aria-hidden": "true" });
  const canvas = el("div", "canvas");
  const frame = el("div", { class: "graph", role: "group", "aria-label": "Proof" }, canvas);
  /** @type {Set<number>} The steps whose premises are shown. */
  const open = new Set();
  /** @type {Node[]} */
  let nodes = [];

  /** @param {number} start */
  function unfold(start) {
    const reached = new Set([start]);
    for (const at of reached) {
      if (reached.size > UNFOLDED) return;
      open.add(at);
      for (const premise of premisesOf(steps[at])) reached.add(premise);
    }
  }

  /** @param {number} at */
  function toggle(at) {
    if (!open.delete(at)) unfold(at);
    const toggled = build().get(at);
    place();
    toggled?.element.focus();
  }

  function build() {
    const shown = new Set([root]);
    for (const at of shown) if (open.has(at)) premisesOf(steps[at]).forEach((premise) => shown.add(premise));
    const order = [...shown].sort((a, b) => b - a);
    const ofStep = new Map(order.map((at) => [at, stepNode(steps[at], open.has(at), () => toggle(at))]));
    nodes = [...ofStep].flatMap(([at, node]) => {
      if (!open.has(at)) return [node];
      const premises = premisesOf(steps[at]).flatMap((premise) => ofStep.get(premise) ?? []);
      const leaves = (steps[at].given ?? []).map(conditionNode);
      const left = new Set(steps[at].from).size - premises.length;
      if (left > 0) leaves.push(nodeOf(el("div", "node condition", count(left, "more fact"))));
      node.below = [...premises, ...leaves];
      return [node, ...leaves];
    });
    nodes[0].element.classList.add("conclusion");
    fill(
      canvas,
      edges,
      nodes.map(({ element }) => element),
    );
    return ofStep;
  }

  function place() {
    canvas.style.zoom = "1";
    for (const node of nodes)
      [node.width, node.height] = [node.element.offsetWidth, node.element.offsetHeight];
    const room = frame.clientWidth - 2 * PADDING;
    const { slots, width, height } = arrange(nodes, room / COMFORTABLE_SCALE);
    const zoom = Math.max(SMALLEST_SCALE, Math.min(1, room / width));
    Object.assign(canvas.style, { width: `${width}px`, height: `${height}px`, zoom });
    const slotOf = new Map(slots.map((slot) => [slot.box, slot]));
    for (const node of nodes) {
      const { x = 0, y = 0 } = slotOf.get(node) ?? {};
      node.element.style.translate = `${x - node.width / 2}px ${y}px`;
    }
    fill(
      edges,
      slots.flatMap((slot) => slot.next.map((to) => edge(slot, to))),
    );
    frame.scrollLeft = slots[0].x * zoom - room / 2;
  }

  unfold(root);
  build();
  // Placing changes the frame's height, so the width is watched on an element that has none.
  const ruler = el("div");
  new ResizeObserver(() => frame.clientWidth > 0 && place()).observe(ruler);
  return el("div", {}, ruler, frame);
}
