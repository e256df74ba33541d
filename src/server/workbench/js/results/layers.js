// Lays out a graph without cycles in rows, with each box below all those that point to it.

/**
 * @typedef {object} Box
 * @property {number} width
 * @property {number} height
 * @property {Box[]} below
 *
 * @typedef {object} Slot A place in a row: for a box, or for edges on their way to later rows.
 * @property {Box} [box]
 * @property {number} width
 * @property {Box[]} targets
 * @property {Slot[]} next Where its edges go in the next row.
 * @property {number} x The middle of its top edge.
 * @property {number} y
 * @property {number} floor Where its row ends.
 */

const GAP = 14;
const ROW_GAP = 34;

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** @param {Slot[]} row */
const widthOf = (row) => sum(row.map(({ width }) => width + GAP)) - GAP;

/** @param {Slot[]} slots */
const middleOf = (slots) => (slots.length > 0 ? sum(slots.map(({ x }) => x)) / slots.length : undefined);

/**
 * Puts each slot as near its wish as its neighbours allow: slots that would overlap move as one block.
 * @param {Slot[]} row In order.
 * @param {(slot: Slot) => number} wish
 * @param {number} room
 */
function placeRow(row, wish, room) {
  /** @param {Slot[]} slots */
  const block = (slots) => {
    const width = widthOf(slots);
    const left = sum(slots.map(wish)) / slots.length - width / 2;
    return { slots, width, left: Math.max(0, Math.min(left, room - width)) };
  };
  /** @type {ReturnType<typeof block>[]} */
  const blocks = [];
  for (const slot of row) {
    let next = block([slot]);
    for (let last; (last = blocks.at(-1)) && last.left + last.width + GAP > next.left; blocks.pop()) {
      next = block([...last.slots, ...next.slots]);
    }
    blocks.push(next);
  }
  for (let { slots, left } of blocks) {
    for (const slot of slots) {
      slot.x = left + slot.width / 2;
      left += slot.width + GAP;
    }
  }
}

/**
 * @param {Box[]} targets
 * @param {Box} [box]
 * @returns {Slot}
 */
const slotFor = (targets, box) => ({ box, targets, width: box?.width ?? 0, next: [], x: 0, y: 0, floor: 0 });

/**
 * A box waits for a later row while an edge to it has yet to start, or if it is a leaf and the row is full.
 * @param {Slot[]} row
 * @param {Set<Box>} awaited The targets of the boxes that are still to come.
 * @param {number} room
 */
function rowAfter(row, awaited, room) {
  const waitersFirst = row.toSorted((a, b) => Math.sign(a.width) - Math.sign(b.width));
  const ready = [...new Set(waitersFirst.flatMap(({ targets }) => targets))].filter(
    (box) => !awaited.has(box),
  );
  /** @type {Map<Box, Slot>} */
  const slots = new Map();
  for (const box of ready.sort((a, b) => Math.sign(b.below.length) - Math.sign(a.below.length))) {
    const fits = widthOf([...slots.values()]) + 2 * GAP + box.width <= room;
    if (fits || box.below.length > 0 || slots.size === 0) slots.set(box, slotFor(box.below, box));
  }
  for (const slot of row) {
    const later = slot.targets.filter((box) => !slots.has(box));
    slot.next = slot.targets.flatMap((box) => slots.get(box) ?? []);
    if (later.length > 0) slot.next.splice(Math.ceil(slot.next.length / 2), 0, slotFor(later));
  }
  return [...new Set(row.flatMap(({ next }) => next))];
}

/**
 * @param {Box[]} boxes The first is the root.
 * @param {number} room The width to keep to, where the graph allows.
 */
export function arrange(boxes, room) {
  /** @type {Slot[][]} */
  const rows = [];
  const coming = new Set(boxes);
  for (let row = [slotFor(boxes[0].below, boxes[0])]; row.length > 0;) {
    rows.push(row);
    for (const { box } of row) if (box) coming.delete(box);
    row = rowAfter(row, new Set([...coming].flatMap(({ below }) => below)), room);
  }
  const limit = Math.max(room, ...rows.map(widthOf));

  let y = 0;
  rows.forEach((row, depth) => {
    const parents = (/** @type {Slot} */ slot) =>
      rows[depth - 1]?.filter(({ next }) => next.includes(slot)) ?? [];
    const wishes = new Map(row.map((slot) => [slot, middleOf(parents(slot)) ?? limit / 2]));
    const wish = (/** @type {Slot} */ slot) => wishes.get(slot) ?? 0;
    placeRow(
      row.sort((a, b) => wish(a) - wish(b)),
      wish,
      limit,
    );
    const floor = y + Math.max(...row.map(({ box }) => box?.height ?? 0));
    for (const slot of row) Object.assign(slot, { y, floor });
    y = floor + ROW_GAP;
  });
  // Now that the rows below have their places, each slot moves over those that it points to.
  for (const row of rows.toReversed()) placeRow(row, ({ next, x }) => middleOf(next) ?? x, limit);

  const slots = rows.flat();
  const left = Math.min(...slots.map(({ x, width }) => x - width / 2));
  for (const slot of slots) slot.x -= left;
  return { slots, width: Math.max(...slots.map(({ x, width }) => x + width / 2)), height: y - ROW_GAP };
}
