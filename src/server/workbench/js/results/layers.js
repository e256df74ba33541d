// Lays out a graph without cycles in rows, with each box below all those that point to it.

/**
 * @typedef {object} Box
 * @property {number} width
 * @property {number} height
 * @property {Box[]} below
 * @property {number} x The middle of its top edge, once it is placed.
 * @property {number} y
 */

const GAP = 14;
const ROW_GAP = 38;

/** @param {number[]} numbers */
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);

/** @param {Box[]} row */
const widthOf = (row) => sum(row.map(({ width }) => width + GAP)) - GAP;

/**
 * Puts each box as near its wish as its neighbours allow: boxes that would overlap move as one block.
 * @param {Box[]} row In order.
 * @param {(box: Box) => number} wish
 * @param {number} room
 */
function placeRow(row, wish, room) {
  /** @param {Box[]} boxes */
  const block = (boxes) => {
    const width = widthOf(boxes);
    const left = sum(boxes.map(wish)) / boxes.length - width / 2;
    return { boxes, width, left: Math.max(0, Math.min(left, room - width)) };
  };
  /** @type {ReturnType<typeof block>[]} */
  const blocks = [];
  for (const box of row) {
    let next = block([box]);
    for (let last; (last = blocks.at(-1)) && last.left + last.width + GAP > next.left; blocks.pop()) {
      next = block([...last.boxes, ...next.boxes]);
    }
    blocks.push(next);
  }
  for (let { boxes, left } of blocks) {
    for (const box of boxes) {
      box.x = left + box.width / 2;
      left += box.width + GAP;
    }
  }
}

/**
 * Sets `x` and `y`, and gives the size of the drawing. It is no wider than `room`, unless one row is.
 * @param {Box[]} boxes Each before those below it.
 * @param {number} room
 */
export function arrange(boxes, room) {
  /** @type {Map<Box, Box[]>} */
  const above = new Map(boxes.map((box) => [box, []]));
  /** @type {Map<Box, number>} */
  const depths = new Map();
  for (const box of boxes) {
    const depth = depths.get(box) ?? 0;
    for (const next of box.below) {
      above.get(next)?.push(box);
      depths.set(next, Math.max(depths.get(next) ?? 0, depth + 1));
    }
  }
  const rows = [...Map.groupBy(boxes, (box) => depths.get(box) ?? 0)]
    .sort(([a], [b]) => a - b)
    .map(([, row]) => row);
  const limit = Math.max(room, ...rows.map(widthOf));

  /** @param {Box} box */
  const wish = (box) => {
    // The small term keeps the boxes under one parent in their order.
    const wishes = above.get(box)?.map((parent) => parent.x + parent.below.indexOf(box) / 1000) ?? [];
    return wishes.length > 0 ? sum(wishes) / wishes.length : limit / 2;
  };
  let y = 0;
  for (const row of rows) {
    placeRow(
      row.sort((a, b) => wish(a) - wish(b)),
      wish,
      limit,
    );
    for (const box of row) box.y = y;
    y += Math.max(...row.map(({ height }) => height)) + ROW_GAP;
  }

  // Now that the rows below have their places, each box moves over those that it points to.
  for (const row of rows.reverse()) {
    placeRow(
      row,
      ({ below, x }) => (below.length > 0 ? sum(below.map((it) => it.x)) / below.length : x),
      limit,
    );
  }

  const left = Math.min(...boxes.map(({ x, width }) => x - width / 2));
  for (const box of boxes) box.x -= left;
  return { width: Math.max(...boxes.map(({ x, width }) => x + width / 2)), height: y - ROW_GAP };
}
